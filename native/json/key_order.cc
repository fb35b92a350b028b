#include "json/key_order.h"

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

// Objects of one shape repeat, so the branches of an insertion sort are soon predicted.
AIRLOCK_INLINE void SortEntries(uint64_t* entries, size_t count) {
  constexpr size_t kMostInserted = 24;
  if (count > kMostInserted) {
    if (!std::is_sorted(entries, entries + count)) std::sort(entries, entries + count);
    return;
  }
  for (size_t i = 1; i < count; ++i) {
    const uint64_t entry = entries[i];
    size_t place = i;
    for (; place > 0 && entries[place - 1] > entry; --place) entries[place] = entries[place - 1];
    entries[place] = entry;
  }
}

}  // namespace

AIRLOCK_INLINE void KeySorter::SortRun(const KeyList& keys, uint64_t* order, Run run, int index_bits) {
  const uint64_t index_mask = (uint64_t{1} << index_bits) - 1;
  for (uint32_t i = run.begin; i < run.end; ++i) order[i] |= SortWord(keys[order[i]], run.shared) & ~index_mask;
  SortEntries(order + run.begin, run.end - run.begin);

  const uint32_t shared = run.shared + static_cast<uint32_t>(64 - index_bits) / 8;
  for (uint32_t begin = run.begin, end; begin < run.end; begin = end) {
    const uint64_t bytes = order[begin] & ~index_mask;
    order[begin] &= index_mask;
    for (end = begin + 1; end < run.end && (order[end] & ~index_mask) == bytes; ++end) order[end] &= index_mask;
    if (end - begin > 1) ties_.Push({begin, end, shared});
  }
}

bool KeySorter::Sort(const KeyList& keys, uint64_t* order) {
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
