#pragma once

#include <cstddef>

#include "json/failure.h"
#include "json/growable.h"

namespace airlock::json {

// Checks one character that is not ASCII (Unicode's table 3-7). A fault is placed at its first byte.
inline Scan ScanUtf8(const char* at, const char* end) {
  const auto lead = static_cast<uint8_t>(*at);
  if (lead < 0xC2 || lead > 0xF4) return {at, Problem::kBadUtf8};
  const ptrdiff_t size = lead < 0xE0 ? 2 : lead < 0xF0 ? 3 : 4;
  uint8_t low = lead == 0xE0 ? 0xA0 : lead == 0xF0 ? 0x90 : 0x80;
  uint8_t high = lead == 0xED ? 0x9F : lead == 0xF4 ? 0x8F : 0xBF;
  for (ptrdiff_t i = 1; i < size; ++i, low = 0x80, high = 0xBF) {
    if (at + i == end) return {at, Problem::kTruncated};
    const auto byte = static_cast<uint8_t>(at[i]);
    if (byte < low || byte > high) return {at, Problem::kBadUtf8};
  }
  return {at + size};
}

// Returns the size. It always stores four bytes, the first lowest.
AIRLOCK_INLINE size_t WriteUtf8(char32_t code, char* out) {
  const auto write = [&](size_t size, uint32_t bytes) {
    StoreWord(out, bytes);
    return size;
  };
  if (code < 0x80) return write(1, code);
  if (code < 0x800) return write(2, 0x80C0 | code >> 6 | (code & 0x3F) << 8);
  if (code < 0x10000) return write(3, 0x8080E0 | code >> 12 | (code >> 6 & 0x3F) << 8 | (code & 0x3F) << 16);
  return write(4, 0x808080F0 | code >> 18 | (code >> 12 & 0x3F) << 8 | (code >> 6 & 0x3F) << 16 | (code & 0x3F) << 24);
}

// The character is written to the padding first, which growing keeps.
AIRLOCK_INLINE void AppendUtf8(Growable<char>& text, char32_t code) { text.Extend(WriteUtf8(code, text.end())); }

}  // namespace airlock::json
