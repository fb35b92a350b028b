#include "json/key_order.h"

#include <utility>

namespace airlock::json {
namespace {

constexpr uint64_t kOnes = 0x0101010101010101, kHighBits = kOnes * 0x80;

// Eight bytes of a key as an integer that sorts as UTF-16 does.
AIRLOCK_INLINE uint64_t SortWord(std::string_view key, size_t skipped) {
  const uint64_t mask = MaskOfFirstBytes(key.size() - skipped);
  uint64_t word = LoadWord<uint64_t>(key.data() + skipped) & mask;
  if ((word & kHighBits) != 0) {
    // UTF-8 has the same order but for U+E000 to U+FFFF, which must follow the surrogate pairs: EE and EF move past F4.
    const uint64_t difference = (word & ~kOnes) ^ (kOnes * 0xEE);
    word += (~(((difference & ~kHighBits) + ~kHighBits) | difference) & kHighBits) >> 4;
  }
  // One is added so that the end of a key comes before U+0000.
  return SwapBytes(word + (kOnes & mask));
}

bool ComesBefore(std::string_view left, std::string_view right) {
  for (size_t skipped = 0;; skipped += 8) {
    const uint64_t left_word = SortWord(left, skipped), right_word = SortWord(right, skipped);
    if (left_word != right_word) return left_word < right_word;
  }
}

constexpr size_t kMostInserted = 16;

// Objects of one shape repeat, so the branches of an insertion sort are soon predicted.
AIRLOCK_INLINE bool SortFew(const KeyList& keys, uint64_t* order) {
  uint64_t words[kMostInserted];
  bool has_moved = false;
  for (size_t index = 0; index < keys.size; ++index) {
    const uint64_t word = SortWord(keys[index], 0);
    size_t place = index;
    for (; place > 0 && word <= words[place - 1]; --place) {
      if (word == words[place - 1] && !ComesBefore(keys[index], keys[order[place - 1]])) break;
      words[place] = words[place - 1];
      order[place] = order[place - 1];
      has_moved = true;
    }
    words[place] = word;
    order[place] = index;
  }
  return has_moved;
}

// Partitions without branching on the comparison, which on unordered keys would be mispredicted half the time. If the
// pivots keep proving poor, by chance or by craft, std::sort's guarantee takes over.
void SortDistinct(uint64_t* begin, uint64_t* end, int levels_left) {
  for (; end - begin > 16 && levels_left > 0; --levels_left) {
    const ptrdiff_t quarter = (end - begin) / 4;
    const auto [low, high] = std::minmax(begin[quarter], begin[3 * quarter]);
    const uint64_t pivot = std::clamp(begin[2 * quarter], low, high);
    uint64_t* split = begin;
    for (uint64_t* at = begin; at < end; ++at) {
      const uint64_t entry = std::exchange(*at, *split);
      *split = entry;
      split += entry < pivot;
    }
    SortDistinct(begin, split, levels_left - 1);
    begin = split;
  }
  std::sort(begin, end);
}

}  // namespace

AIRLOCK_INLINE void KeySorter::SortRun(const KeyList& keys, uint64_t* order, Run run, int index_bits) {
  const uint64_t index_mask = (uint64_t{1} << index_bits) - 1;
  for (uint32_t i = run.begin; i < run.end; ++i) order[i] |= SortWord(keys[order[i]], run.shared) & ~index_mask;
  if (!std::is_sorted(order + run.begin, order + run.end))
    SortDistinct(order + run.begin, order + run.end, 2 * static_cast<int>(std::bit_width(run.end - run.begin)));

  const uint32_t shared = run.shared + static_cast<uint32_t>(64 - index_bits) / 8;
  for (uint32_t begin = run.begin, end; begin < run.end; begin = end) {
    const uint64_t bytes = order[begin] & ~index_mask;
    order[begin] &= index_mask;
    for (end = begin + 1; end < run.end && (order[end] & ~index_mask) == bytes; ++end) order[end] &= index_mask;
    if (end - begin > 1) ties_.Push({begin, end, shared});
  }
}

bool KeySorter::Sort(const KeyList& keys, uint64_t* order) {
  return keys.size <= kMostInserted ? SortFew(keys, order) : SortMany(keys, order);
}

AIRLOCK_NOINLINE bool KeySorter::SortMany(const KeyList& keys, uint64_t* order) {
  const auto count = static_cast<uint32_t>(keys.size);
  const int index_bits = (static_cast<int>(std::bit_width(count - 1)) + 7) / 8 * 8;
  for (uint32_t i = 0; i < count; ++i) order[i] = i;
  ties_.Truncate(0);
  for (Run run = {0, count, 0};; run = ties_.back(), ties_.Pop()) {
    SortRun(keys, order, run, index_bits);
    if (ties_.empty()) break;
  }
  ties_.Trim();
  return !std::is_sorted(order, order + count);
}

}  // namespace airlock::json
