// Backslash escapes in strings.
#pragma once

#include <array>
#include <string_view>

#include "json/failure.h"
#include "simd/platform.h"

namespace airlock::json {

// The characters that RFC 8785 writes as a backslash and a letter, and those letters.
inline constexpr std::string_view kShortEscaped = "\"\\\b\f\n\r\t";
inline constexpr std::string_view kShortEscapeLetters = "\"\\bfnrt";

// By letter; zero for any other.
inline constexpr auto kShortEscapes = [] {
  std::array<char, 256> characters{};
  for (size_t i = 0; i < kShortEscaped.size(); ++i)
    characters[static_cast<uint8_t>(kShortEscapeLetters[i])] = kShortEscaped[i];
  return characters;
}();

inline constexpr size_t kLongestEscape = 6;

constexpr bool NeedsEscape(char32_t code) { return code < ' ' || code == '"' || code == '\\'; }

// Writes \uXXXX. Returns the size.
inline size_t WriteCodeUnit(char16_t unit, char* out) {
  std::memcpy(out, "\\u", 2);
  for (int digit = 0; digit < 4; ++digit) out[2 + digit] = "0123456789abcdef"[unit >> (12 - 4 * digit) & 0x0F];
  return kLongestEscape;
}

// Writes a character that needs an escape as RFC 8785 does. Returns the size.
inline size_t WriteEscape(char character, char* out) {
  for (size_t i = 0; i < kShortEscaped.size(); ++i) {
    if (kShortEscaped[i] != character) continue;
    out[0] = '\\';
    out[1] = kShortEscapeLetters[i];
    return 2;
  }
  return WriteCodeUnit(static_cast<uint8_t>(character), out);
}

// Negative for a byte that is not a hex digit.
inline constexpr auto kHexDigits = [] {
  std::array<int8_t, 256> values{};
  values.fill(-1);
  for (int8_t value = 0; value < 16; ++value) {
    values[static_cast<uint8_t>("0123456789abcdef"[value])] = values[static_cast<uint8_t>("0123456789ABCDEF"[value])] =
        value;
  }
  return values;
}();

AIRLOCK_INLINE int32_t HexDigit(char byte) { return kHexDigits[static_cast<uint8_t>(byte)]; }

// Reads \uXXXX. Negative for anything else.
AIRLOCK_INLINE int32_t ReadCodeUnit(const char* at) {
  if (at[0] != '\\' || at[1] != 'u') return -1;
  return HexDigit(at[2]) << 12 | HexDigit(at[3]) << 8 | HexDigit(at[4]) << 4 | HexDigit(at[5]);
}

// Whether the bytes up to `end` begin an escape of this shape, where X is any hex digit and L one from C to F.
inline bool BeginsEscape(const char* at, const char* end, std::string_view shape) {
  if (static_cast<size_t>(end - at) >= shape.size()) return false;
  for (size_t i = 0; at + i < end; ++i) {
    const int32_t digit = HexDigit(at[i]);
    const bool fits = shape[i] == 'X'   ? digit >= 0
                      : shape[i] == 'L' ? digit >= 0xC
                      : shape[i] == 'D' ? digit == 0xD
                                        : at[i] == shape[i];
    if (!fits) return false;
  }
  return true;
}

// Reads an escape that is not in kShortEscapes. A fault is placed at the backslash. Zeros must follow `end`.
AIRLOCK_INLINE Scan ScanLongEscape(const char* at, const char* end, char32_t& code) {
  if (at[1] == '/') {
    code = '/';
    return {at + 2};
  }
  const int32_t first = ReadCodeUnit(at);
  if (first < 0) return {at, BeginsEscape(at, end, "\\uXXXX") ? Problem::kTruncated : Problem::kBadEscape};
  code = static_cast<char32_t>(first);
  if ((first & 0xF800) != 0xD800) return {at + 6};
  if (first >= 0xDC00) return {at, Problem::kLoneSurrogate};
  const int32_t second = ReadCodeUnit(at + 6);
  if (second < 0xDC00 || second > 0xDFFF) {
    return {at, BeginsEscape(at + 6, end, "\\uDLXX") ? Problem::kTruncated : Problem::kLoneSurrogate};
  }
  code = static_cast<char32_t>(0x10000 + ((first - 0xD800) << 10) + (second - 0xDC00));
  return {at + 12};
}

}  // namespace airlock::json
