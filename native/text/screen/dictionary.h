// The terms that rules are made of, found by their first folded letters.
#pragma once

#include <array>
#include <bitset>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "simd/platform.h"
#include "text/screen/words.h"

namespace airlock::text {

// Names the alternatives at one place in a pattern, such as `send|@forward`.
using SetId = uint32_t;
inline constexpr SetId kNoSet = ~SetId{0};

struct Term {
  static constexpr uint32_t kMaxLength = 40;
  // A key word has at least this many letters, all of which are its key.
  static constexpr uint32_t kLongKey = 6;

  enum class Kind : uint8_t {
    kWhole,
    kStem,     // Takes any ending.
    kKeyWord,  // Found with a typo, and inside a longer word.
    kTypo,     // A misspelling of the start of a key word.
  };

  std::array<uint8_t, kMaxLength> letters{};
  uint64_t head_mask = 0;  // The bytes among the first eight that any match shares.
  uint8_t length = 0;
  Kind kind = Kind::kWhole;
  bool spans_words = false;
  uint8_t key_length = 0;  // How many letters it is filed under.
  uint32_t row = 0;        // Where its sets are.
  uint32_t first_opening = 0, opening_count = 0;
};

// Hashes the first `length` letters, from 1 to 8, of eight that were loaded as one word. The rest overflow.
constexpr uint64_t HashKey(uint64_t letters, uint32_t length) {
  return letters * (uint64_t{0xD6E8FEB86659FD93} << (64 - 8 * length));
}

// What terms have a key, as bits of one byte. Keys collide, so a bit is only a reason to look.
enum KeyFlag : uint8_t {
  // Opens a pattern, when filed as a whole short word, under four letters, or under six.
  kOpensWhole = 1,
  kOpensFour = 2,
  kOpensSix = 4,
  // The same three, shifted this far, for terms that open a pattern only after punctuation.
  kAfterMarksShift = 3,
  kOpeningKeyWord = 64,
  kAnyTerm = 128,
};

// How some terms begin: a bit for each hash of two letters.
using Initials = std::bitset<256>;
inline uint8_t InitialsOf(const uint8_t* letters) { return static_cast<uint8_t>(letters[0] * 37 + letters[1]); }

// Where a term can open a pattern: anywhere, or a bit for each family of punctuation that it must follow.
using Opening = uint8_t;
inline constexpr Opening kAnywhere = 1;

inline Opening OpeningAfter(Marks marks) {
  constexpr Marks kFamilies[] = {kLineMark,
                                 kStopMark,
                                 MarkOf('<') | MarkOf('[') | MarkOf('{'),
                                 MarkOf('"') | MarkOf('\''),
                                 MarkOf(':') | MarkOf(',') | MarkOf('.') | MarkOf(')'),
                                 MarkOf('/')};
  Marks others = marks & (kLineMark - 1);
  unsigned opening = 0, bit = 2;
  for (const Marks family : kFamilies) opening |= (marks & family) != 0 ? bit : 0, others &= ~family, bit *= 2;
  return static_cast<Opening>(opening | (others != 0 ? bit : 0));
}

class Dictionary {
 public:
  struct Membership {
    uint32_t term;
    SetId set;
  };

  // `terms` may repeat. `openings` tells, by SetId, the sets that patterns start with.
  void Build(const std::vector<Term>& terms, const std::vector<Membership>& memberships,
             const std::vector<Opening>& openings);

  AIRLOCK_INLINE uint8_t FlagsOf(uint64_t hash) const { return flags_[hash >> (64 - kFlagBits)]; }
  // A second opinion, by another hash and by up to eight letters, on a word that FlagsOf let through.
  AIRLOCK_INLINE Opening OpeningOf(uint64_t hash) const { return openings_[SecondSlot(hash)]; }
  std::span<const Term> Candidates(uint64_t hash) const {
    const uint32_t* bucket = &buckets_[hash >> (64 - kBucketBits)];
    return {terms_.data() + bucket[0], terms_.data() + bucket[1]};
  }
  const Initials& InitialsOfSet(SetId set) const { return initials_[set]; }
  bool IsIn(const Term& term, SetId set) const { return (rows_[term.row + set / 64] >> (set % 64) & 1) != 0; }
  std::span<const SetId> OpeningSetsOf(const Term& term) const {
    return {opening_sets_.data() + term.first_opening, term.opening_count};
  }

 private:
  static constexpr unsigned kFlagBits = 17, kBucketBits = 14;

  static size_t SecondSlot(uint64_t hash) { return HashKey(hash ^ hash >> 32, 8) >> (64 - kFlagBits); }

  void ListOpeningSets(Term& term, const std::vector<Opening>& openings);
  void GatherInitials(size_t set_count);
  void File(const std::vector<Term>& terms, const std::vector<Opening>& openings);

  std::array<uint8_t, size_t{1} << kFlagBits> flags_{};
  std::array<Opening, size_t{1} << kFlagBits> openings_{};
  std::vector<Term> terms_;
  std::vector<uint64_t> rows_;  // For each term, a bit per set.
  std::vector<SetId> opening_sets_;
  std::vector<Initials> initials_;
  std::vector<uint32_t> buckets_;
};

}  // namespace airlock::text
