#include "json/number.h"

#include <charconv>
#include <cmath>

#include "json/big_integer.h"
#include "json/double.h"

namespace airlock::json {
namespace {

// The first nineteen significant digits, which is as many as 64 bits always hold.
struct Leading {
  Decimal decimal;
  // Whether only zeros were left out.
  bool is_exact;
};

// Adds neighbours in three rounds: pairs, fours, then all eight.
AIRLOCK_INLINE uint64_t ValueOfEightDigits(const char* digits) {
  uint64_t sums = LoadWord<uint64_t>(digits) & 0x0F0F0F0F0F0F0F0F;
  sums = (sums * 10 + (sums >> 8)) & 0x00FF00FF00FF00FF;
  sums = (sums * 100 + (sums >> 16)) & 0x0000FFFF0000FFFF;
  return (sums * 10'000 + (sums >> 32)) & 0xFFFFFFFF;
}

// Returns the digits that did not fit.
AIRLOCK_INLINE std::string_view Accumulate(std::string_view digits, uint64_t& value) {
  for (; digits.size() >= 8 && value < 100'000'000'000; digits.remove_prefix(8)) {
    value = value * 100'000'000 + ValueOfEightDigits(digits.data());
  }
  for (; !digits.empty() && value < 1'000'000'000'000'000'000; digits.remove_prefix(1)) {
    value = value * 10 + static_cast<uint64_t>(digits[0] - '0');
  }
  return digits;
}

AIRLOCK_INLINE Leading LeadingDigits(const NumberToken& number) {
  uint64_t digits = 0;
  const std::string_view whole_left = Accumulate(number.whole, digits);
  const std::string_view fraction_left = Accumulate(number.fraction, digits);
  const auto places =
      static_cast<int32_t>(whole_left.size() + fraction_left.size()) - static_cast<int32_t>(number.fraction.size());
  const auto is_zero = [](std::string_view left) { return left.find_first_not_of('0') == std::string_view::npos; };
  return {{digits, number.exponent + places}, is_zero(whole_left) && is_zero(fraction_left)};
}

// Chooses between `below` and the next double up by comparing every digit with their midpoint. A tie goes to the even
// one.
AIRLOCK_NOINLINE uint64_t SettleExactly(const NumberToken& number, uint64_t below) {
  BigInteger value(0);
  for (std::string_view digits : {number.whole, number.fraction}) {
    for (; digits.size() >= 8; digits.remove_prefix(8)) {
      value.MultiplyAdd(100'000'000, static_cast<uint32_t>(ValueOfEightDigits(digits.data())));
    }
    for (const char digit : digits) value.MultiplyAdd(10, static_cast<uint32_t>(digit - '0'));
  }
  const Binary binary = Unpack(below);
  BigInteger midpoint(2 * binary.significand + 1);
  const int fives = number.exponent - static_cast<int>(number.fraction.size()), twos = fives - (binary.exponent - 1);
  (fives > 0 ? value : midpoint).MultiplyByPowerOfFive(fives > 0 ? fives : -fives);
  (twos > 0 ? value : midpoint).MultiplyByPowerOfTwo(twos > 0 ? twos : -twos);
  const auto order = value <=> midpoint;
  return below + (order > 0 || (order == 0 && below % 2 == 1));
}

AIRLOCK_INLINE uint64_t ToDouble(const NumberToken& number, const Leading& leading) {
  if (leading.decimal.digits == 0) return 0;
  const Rounding low = NearestDouble(leading.decimal);
  if (low.is_certain && leading.is_exact) return low.bits;
  // The digits left out put the number somewhere short of the next decimal.
  const Rounding high = NearestDouble({leading.decimal.digits + 1, leading.decimal.exponent});
  return low.is_certain && high.is_certain && low.bits == high.bits ? low.bits : SettleExactly(number, low.bits);
}

AIRLOCK_INLINE Decimal WithoutTrailingZeros(Decimal decimal) {
  if (decimal.digits == 0) return {0, 0};
  for (; decimal.digits % 10 == 0; ++decimal.exponent) decimal.digits /= 10;
  return decimal;
}

// ECMAScript's Number::toString. Writes at most 24 bytes.
char* LayOut(Decimal decimal, char* out) {
  char digits[20] = {};
  char* const end = std::to_chars(digits, digits + sizeof digits, decimal.digits).ptr;
  const int point = static_cast<int>(end - digits) + decimal.exponent;
  if (point > 21 || point <= -6) {
    *out++ = digits[0];
    if (end > digits + 1) *out++ = '.';
    out = std::copy(digits + 1, end, out);
    out = std::copy_n(point > 0 ? "e+" : "e-", 2, out);
    return std::to_chars(out, out + 3, point > 0 ? point - 1 : 1 - point).ptr;
  }
  if (decimal.exponent >= 0) return std::fill_n(std::copy(digits, end, out), decimal.exponent, '0');
  if (point <= 0) return std::copy(digits, end, std::copy_n("0.00000", 2 - point, out));
  out = std::copy_n(digits, point, out);
  *out++ = '.';
  return std::copy(digits + point, end, out);
}

}  // namespace

bool RoundsToInfinity(const NumberToken& number) { return ToDouble(number, LeadingDigits(number)) == kInfinityBits; }

CanonicalNumber CanonicalizeNumber(const NumberToken& number) {
  const Leading leading = LeadingDigits(number);
  const Decimal written = WithoutTrailingZeros(leading.decimal);
  Decimal shortest = written;
  // Fifteen digits are their own shortest form, unless the double is so small that it has fewer bits.
  if (!leading.is_exact || written.digits >= 1'000'000'000'000'000 || written.exponent < -307) {
    const uint64_t bits = ToDouble(number, leading);
    shortest = bits == 0 ? Decimal{0, 0} : WithoutTrailingZeros(ShortestDecimal(bits));
  }
  const bool keeps_value = leading.is_exact && shortest == written;
  CanonicalNumber canonical{};
  if (keeps_value && HasPlainLayout(number)) return canonical;

  canonical.change = keeps_value ? CanonicalNumber::Change::kSpelling : CanonicalNumber::Change::kValue;
  char* out = canonical.text;
  if (number.is_negative() && shortest.digits != 0) *out++ = '-';
  canonical.size = static_cast<uint8_t>(LayOut(shortest, out) - canonical.text);
  return canonical;
}

size_t WriteDouble(double number, char* out) {
  char* at = out;
  if (number < 0) *at++ = '-';
  const double magnitude = std::abs(number);
  if (magnitude < 1e9 && magnitude == static_cast<uint32_t>(magnitude)) {
    at = std::to_chars(at, at + 9, static_cast<uint32_t>(magnitude)).ptr;
  } else {
    at = LayOut(WithoutTrailingZeros(ShortestDecimal(std::bit_cast<uint64_t>(magnitude))), at);
  }
  return static_cast<size_t>(at - out);
}

}  // namespace airlock::json
