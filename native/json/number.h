// Number tokens: their grammar, and their RFC 8785 form.
#pragma once

#include <algorithm>
#include <string_view>

#include "json/failure.h"
#include "simd/platform.h"

namespace airlock::json {

// Nearly twice what the exact decimal form of any double needs. It bounds the work that one token can cause.
inline constexpr size_t kMaxNumberSize = 2048;

struct NumberToken {
  std::string_view text;
  // The digits on each side of the point.
  std::string_view whole, fraction;
  int32_t exponent;
  bool has_exponent;

  bool is_negative() const { return text[0] == '-'; }
  // Written as one, that is: `1.0` and `1e3` are doubles.
  bool is_integer() const { return fraction.empty() && !has_exponent; }
};

AIRLOCK_INLINE bool IsDigit(char byte) { return static_cast<uint8_t>(byte - '0') < 10; }

// The text must be padded, and end in something other than a digit.
AIRLOCK_INLINE std::string_view DigitsAt(const char* begin) {
  for (const char* at = begin;; at += 8) {
    // A carry can spoil only bytes after the first that is no digit.
    const uint64_t values = LoadWord<uint64_t>(at) ^ 0x3030303030303030;
    const uint64_t others = (values | (values + 0x7676767676767676)) & 0x8080808080808080;
    if (others != 0)
      return {begin, static_cast<size_t>(at - begin) + static_cast<size_t>(std::countr_zero(others)) / 8};
  }
}

// Reads as far as the grammar allows, and leaves the size and range to the caller.
AIRLOCK_INLINE Scan ScanNumber(const char* begin, NumberToken& number) {
  const char* at = begin + (*begin == '-');
  number = {{}, DigitsAt(at), {}, 0, false};
  if (number.whole.empty()) return {at, Problem::kBadNumber};
  if (*at == '0' && number.whole.size() > 1) return {at + 1, Problem::kBadNumber};
  at += number.whole.size();
  if (*at == '.') {
    number.fraction = DigitsAt(++at);
    if (number.fraction.empty()) return {at, Problem::kBadNumber};
    at += number.fraction.size();
  }
  if ((*at | 0x20) == 'e') {
    const char sign = *++at;
    at += sign == '-' || sign == '+';
    if (!IsDigit(*at)) return {at, Problem::kBadNumber};
    // Far outside a double's range, however many digits stand before it.
    constexpr int32_t kHugeExponent = 100'000;
    for (; IsDigit(*at); ++at) number.exponent = std::min(number.exponent * 10 + (*at - '0'), kHugeExponent);
    if (sign == '-') number.exponent = -number.exponent;
    number.has_exponent = true;
  }
  number.text = {begin, static_cast<size_t>(at - begin)};
  return {at};
}

bool RoundsToInfinity(const NumberToken& number);

AIRLOCK_INLINE bool Overflows(const NumberToken& number) {
  return static_cast<int32_t>(number.whole.size()) + number.exponent > 308 && RoundsToInfinity(number);
}

// Past 2^53 either way, where doubles no longer hold every integer.
AIRLOCK_INLINE bool IsBigInteger(const NumberToken& number) {
  return number.whole.size() >= 16 && number.is_integer() &&
         (number.whole.size() > 16 || number.whole > "9007199254740992");
}

// No exponent, no needless zero or sign, and a size that ECMAScript writes in full.
AIRLOCK_INLINE bool HasPlainLayout(const NumberToken& number) {
  if (number.has_exponent || number.whole.size() > 21) return false;
  if (number.fraction.empty()) return number.whole[0] != '0' || !number.is_negative();
  return number.fraction.back() != '0' && !(number.whole[0] == '0' && number.fraction.starts_with("000000"));
}

// Most numbers need no arithmetic, because fifteen digits always survive the trip through a double.
AIRLOCK_INLINE bool IsSurelyCanonical(const NumberToken& number) {
  return number.whole.size() + number.fraction.size() <= 15 && HasPlainLayout(number);
}

struct CanonicalNumber {
  enum class Change : uint8_t { kNone, kSpelling, kValue };

  // `text` is set unless this is kNone.
  Change change;
  uint8_t size;
  char text[32];
};

// The number must not overflow.
CanonicalNumber CanonicalizeNumber(const NumberToken& number);

inline constexpr size_t kLongestDouble = 25;

// Writes a finite double as RFC 8785 does. Returns the size.
size_t WriteDouble(double number, char* out);

}  // namespace airlock::json
