// The terms that rules are made of, found by their first folded letters.
#pragma once

#include <array>
#include <cstdint>
#include <map>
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

  static constexpr uint32_t kHeadLength = 16;

  std::array<uint64_t, 2> head_masks{};  // The bytes of the head that any match shares.
  std::array<uint8_t, kMaxLength> letters{};
  uint8_t length = 0;
  Kind kind = Kind::kWhole;
  bool spans_words = false;
  uint8_t key_length = 0;  // How many letters it is filed under.
  uint32_t row = 0;        // Where its sets are.
  // The sets that it opens patterns in. Those that need no punctuation come first.
  uint32_t first_opening = 0, opening_count = 0, anywhere_count = 0;
};

// Hashes the first `length` letters, from 1 to 8, of eight that were loaded as one word. The rest overflow.
constexpr uint64_t HashKey(uint64_t letters, uint32_t length) {
  return letters * (uint64_t{0xD6E8FEB86659FD93} << (64 - 8 * length));
}

// What terms have a key, as bits of one byte. Keys collide, so a bit is only a reason to look.
enum KeyFlag : uint8_t { kOpeningKeyWord = 1, kAnyTerm = 2 };

// The keys of terms that open patterns, small enough to stay in the nearest cache. The hash picks a byte, and the first
// letter a bit of it.
template <unsigned kHashBits>
class KeyFilter {
 public:
  void Add(uint64_t hash, uint8_t first_letter) {
    bytes_[hash >> (64 - kHashBits)] |= static_cast<uint8_t>(1 << first_letter % 8);
  }
  AIRLOCK_INLINE uint8_t ByteOf(uint64_t hash) const { return bytes_[hash >> (64 - kHashBits)]; }

 private:
  std::array<uint8_t, size_t{1} << kHashBits> bytes_{};
};

// By how a term is filed: under six letters, under four, or as a whole short word.
struct OpeningKeys {
  KeyFilter<14> sixes;
  KeyFilter<12> fours;
  KeyFilter<13> wholes;
};

// How some terms begin: a bit for each hash of three letters, or of all that a shorter term has.
class Initials {
 public:
  // The bits that the terms which may start at a word would have.
  struct Probe {
    Probe(const uint8_t* letters, uint32_t word_length)
        : three(BitOf(letters, 3)), two(BitOf(letters, 2)), one(word_length == 1 ? BitOf(letters, 1) : two) {}
    uint32_t three, two, one;
  };

  void Add(const Term& term) {
    const uint32_t bit = BitOf(term.letters.data(), term.length < 3 ? term.length : 3);
    bits_[bit / 64] |= uint64_t{1} << bit % 64;
  }
  void Add(const Initials& others) {
    for (size_t i = 0; i < bits_.size(); ++i) bits_[i] |= others.bits_[i];
  }
  bool MayHave(const Probe& probe) const { return ((At(probe.three) | At(probe.two) | At(probe.one)) & 1) != 0; }

 private:
  static constexpr unsigned kHashBits = 12;

  static uint32_t BitOf(const uint8_t* letters, uint32_t length) {
    return static_cast<uint32_t>(HashKey(LoadWord<uint64_t>(letters), length) >> (64 - kHashBits));
  }
  uint64_t At(uint32_t bit) const { return bits_[bit / 64] >> bit % 64; }

  std::array<uint64_t, (1 << kHashBits) / 64> bits_{};
};

// Where a term can open a pattern, as bits.
using Opening = uint8_t;
inline constexpr Opening kAnywhere = 1, kAfterMarks = 2;

// A bit for each set that a term is in.
struct SetRow {
  const uint64_t* bits;
  bool Has(SetId set) const { return (bits[set / 64] >> set % 64 & 1) != 0; }

  template <typename Visit>
  void ForEachBelow(size_t limit, Visit visit) const {
    const auto end = static_cast<SetId>(limit);
    for (SetId set = 0; (set = NextBit(bits, set, end)) < end; ++set) visit(set);
  }
};

class Dictionary {
 public:
  struct Membership {
    uint32_t term;
    SetId set;
  };

  // Further sets, each of the terms in any of some others. Their numbers follow those of the plain sets.
  using Unions = std::map<std::vector<SetId>, SetId>;

  // `terms` may repeat. `openings` tells, by SetId, the plain sets that patterns start with.
  void Build(const std::vector<Term>& terms, const std::vector<Membership>& memberships, const Unions& unions,
             const std::vector<Opening>& openings);

  AIRLOCK_INLINE uint8_t FlagsOf(uint64_t hash) const { return flags_[hash >> (64 - kFlagBits)]; }
  const OpeningKeys& opening_keys() const { return opening_keys_; }
  // Lists the terms filed under so many letters that may start at `letters`, up to `most`, and gives their number.
  AIRLOCK_INLINE uint32_t ListCandidates(const uint8_t* letters, uint32_t key_length, const Term** list,
                                         uint32_t most) const {
    const uint64_t first = LoadWord<uint64_t>(letters), second = LoadWord<uint64_t>(letters + 8);
    const uint32_t* bucket = &buckets_[HashKey(first, key_length) >> (64 - kBucketBits)];
    uint32_t count = 0;
    for (const Term *term = terms_.data() + bucket[0], *end = terms_.data() + bucket[1]; term != end && count < most;
         ++term) {
      list[count] = term;
      count += (((LoadWord<uint64_t>(&term->letters[0]) ^ first) & term->head_masks[0]) |
                ((LoadWord<uint64_t>(&term->letters[8]) ^ second) & term->head_masks[1]) |
                (term->key_length ^ key_length)) == 0;
    }
    return count;
  }
  const Initials& InitialsOfSet(SetId set) const { return initials_[set]; }
  SetRow SetsOf(const Term& term) const { return {&rows_[term.row]}; }
  std::span<const SetId> OpeningSetsOf(const Term& term, bool follows_marks = true) const {
    return {opening_sets_.data() + term.first_opening, follows_marks ? term.opening_count : term.anywhere_count};
  }
  const std::vector<Term>& terms() const { return terms_; }

 private:
  static constexpr unsigned kFlagBits = 17, kBucketBits = 14;

  void ListOpeningSets(Term& term, const std::vector<Opening>& openings);
  void JoinUnions(const Term& term, const std::vector<std::vector<SetId>>& unions_of_set);
  void GatherInitials(size_t set_count);
  void File(const std::vector<Term>& terms, const std::vector<Opening>& openings);

  std::array<uint8_t, size_t{1} << kFlagBits> flags_{};
  OpeningKeys opening_keys_;
  std::vector<Term> terms_;
  std::vector<uint64_t> rows_;  // For each term, a bit per set.
  std::vector<SetId> opening_sets_;
  std::vector<Initials> initials_;
  std::vector<uint32_t> buckets_;
};

}  // namespace airlock::text
