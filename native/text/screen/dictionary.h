// The terms that rules are made of, found by their first folded letters.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "simd/platform.h"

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
  uint8_t length = 0;
  Kind kind = Kind::kWhole;
  uint32_t first_set = 0, set_count = 0;

  // How many letters it is filed under.
  uint32_t KeyLength() const { return length >= kLongKey ? kLongKey : length >= 4 ? 4 : length; }
};

// Hashes the first `length` letters, from 1 to 8, of eight that were loaded as one word.
AIRLOCK_INLINE uint64_t HashKey(uint64_t letters, uint32_t length) {
  return (letters & (~uint64_t{0} >> (64 - 8 * length))) * 0x9E3779B97F4A7C15;
}

// A set of keys that now and then holds one that was never added.
template <unsigned kBits>
class KeyFilter {
 public:
  void Add(uint64_t hash) { words_[hash >> (70 - kBits)] |= uint64_t{1} << (hash >> (64 - kBits) & 63); }
  // 1 or 0.
  AIRLOCK_INLINE uint64_t Has(uint64_t hash) const {
    return words_[hash >> (70 - kBits)] >> (hash >> (64 - kBits) & 63) & 1;
  }

 private:
  std::array<uint64_t, (size_t{1} << kBits) / 64> words_{};
};

class Dictionary {
 public:
  struct Membership {
    uint32_t term;
    SetId set;
  };

  // `terms` may repeat. `opens_rule` tells, by SetId, the sets that a pattern starts with.
  void Build(const std::vector<Term>& terms, const std::vector<Membership>& memberships,
             const std::vector<bool>& opens_rule);

  std::span<const Term> Candidates(uint64_t hash) const {
    const uint32_t* bucket = &buckets_[hash >> (64 - kBucketBits)];
    return {terms_.data() + bucket[0], terms_.data() + bucket[1]};
  }
  std::span<const SetId> SetsOf(const Term& term) const { return {sets_.data() + term.first_set, term.set_count}; }

  KeyFilter<18> all_keys;
  KeyFilter<18> opening_keys;
  KeyFilter<15> opening_key_words;

 private:
  static constexpr unsigned kBucketBits = 14;

  void File(const std::vector<Term>& terms, const std::vector<bool>& opens_rule);

  std::vector<Term> terms_;
  std::vector<SetId> sets_;
  std::vector<uint32_t> buckets_;
};

}  // namespace airlock::text
