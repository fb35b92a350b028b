#include "json/window.h"

#include "json/utf8.h"

namespace airlock::json {
namespace {

struct Classification {
  bool is_ascii;
  // The first block in which a UTF-8 fault shows, if any. Later blocks are not classified.
  const char* faulty_block;
};

struct PairFaults {
  uint8_t first_high[16], first_low[16], second_high[16];
};

constexpr uint16_t Nibbles(int low, int high) { return static_cast<uint16_t>((2 << high) - (1 << low)); }

constexpr PairFaults kPairFaults = [] {
  constexpr uint16_t kAny = Nibbles(0, 0xF), kContinuation = Nibbles(8, 0xB);
  // The values of each nibble that make up one fault. Each row becomes one bit.
  constexpr uint16_t kFaults[8][3] = {
      {Nibbles(0xC, 0xF), kAny, kAny ^ kContinuation},                      // A lead with no continuation.
      {Nibbles(0, 7), kAny, kContinuation},                                 // A continuation with no lead.
      {Nibbles(0xC, 0xC), Nibbles(0, 1), kContinuation},                    // Overlong in two bytes.
      {Nibbles(0xE, 0xE), Nibbles(0, 0), Nibbles(8, 9)},                    // Overlong in three.
      {Nibbles(0xE, 0xE), Nibbles(0xD, 0xD), Nibbles(0xA, 0xB)},            // A surrogate.
      {Nibbles(0xF, 0xF), Nibbles(4, 0xF), Nibbles(9, 0xB)},                // Past U+10FFFF.
      {Nibbles(0xF, 0xF), Nibbles(0, 0) | Nibbles(5, 0xF), Nibbles(8, 8)},  // Overlong in four, or past U+10FFFF.
      {kContinuation, kAny, kContinuation},                                 // Two continuations: the top bit.
  };
  PairFaults tables{};
  for (int fault = 0; fault < 8; ++fault) {
    for (int nibble = 0; nibble < 16; ++nibble) {
      tables.first_high[nibble] |= static_cast<uint8_t>((kFaults[fault][0] >> nibble & 1) << fault);
      tables.first_low[nibble] |= static_cast<uint8_t>((kFaults[fault][1] >> nibble & 1) << fault);
      tables.second_high[nibble] |= static_cast<uint8_t>((kFaults[fault][2] >> nibble & 1) << fault);
    }
  }
  return tables;
}();

// The faulty character may have begun in the block before.
const char* FindUtf8Fault(const char* begin, const char* block, const char* end) {
  const char* at = block == begin ? begin : block - 1;
  while (at > begin && (*at & 0xC0) == 0x80) --at;
  while (at < end) {
    const Scan character = static_cast<uint8_t>(*at) < 0x80 ? Scan{at + 1} : ScanUtf8(at, end);
    if (character.problem != Problem::kNone) break;
    at = character.end;
  }
  return at;
}

}  // namespace
}  // namespace airlock::json

#define AIRLOCK_KERNEL_SOURCE "json/window_inl.h"
#include "simd/each_kernel.h"

namespace airlock::json {

void Window::Reset() {
  size_ = offset_ = 0;
  is_ascii_ = true;
}

std::string_view Window::Advance(const char* unread, std::string_view input) {
  char* const bytes = bytes_ + kPadding;
  const auto kept = static_cast<size_t>(end() - unread);
  offset_ = OffsetOf(unread);
  if (kept > 0) std::memmove(bytes, unread, kept);
  const size_t taken = input.copy(bytes + kept, kCapacity - kept);
  size_ = kept + taken;
  std::memset(bytes + size_, 0, kPadding);

  const Classification found = AIRLOCK_DISPATCH(Classify)(bytes, size_, bitmaps_);
  is_ascii_ &= found.is_ascii;
  if (found.faulty_block != nullptr) {
    const auto index = static_cast<size_t>(FindUtf8Fault(bytes, found.faulty_block, end()) - bytes);
    bitmaps_.string_stops[index / 64] |= uint64_t{1} << (index % 64);
  }
  return input.substr(taken);
}

}  // namespace airlock::json
