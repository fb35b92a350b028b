#include "json/double.h"

#include <array>

#include "json/big_integer.h"

#if defined(_MSC_VER)
#include <intrin.h>
#endif

namespace airlock::json {
namespace {

struct Wide {
  uint64_t high, low;
};

AIRLOCK_INLINE Wide Multiply(uint64_t left, uint64_t right) {
#if defined(_MSC_VER)
  return {__umulh(left, right), left * right};
#else
  const auto product = static_cast<__uint128_t>(left) * right;
  return {static_cast<uint64_t>(product >> 64), static_cast<uint64_t>(product)};
#endif
}

// The top 128 bits of 192.
AIRLOCK_INLINE Wide Multiply(Wide left, uint64_t right) {
  const Wide upper = Multiply(left.high, right);
  const uint64_t middle = upper.low + Multiply(left.low, right).high;
  return {upper.high + (middle < upper.low), middle};
}

constexpr int kLeastPower = -343, kGreatestPower = 324;
using PowerTable = std::array<Wide, kGreatestPower - kLeastPower + 1>;

// A power of ten has the same leading bits as that power of five.
PowerTable BuildPowers() {
  PowerTable powers;
  BigInteger rising(1), falling(1);
  rising.MultiplyByPowerOfTwo(160);
  falling.MultiplyByPowerOfTwo(1024);
  for (int exponent = 0; exponent <= kGreatestPower; ++exponent, rising.MultiplyAdd(5, 0)) {
    powers[static_cast<size_t>(exponent - kLeastPower)] = {rising.LeadingWord(0), rising.LeadingWord(1)};
  }
  for (int exponent = -1; exponent >= kLeastPower; --exponent) {
    falling.Divide(5);
    powers[static_cast<size_t>(exponent - kLeastPower)] = {falling.LeadingWord(0), falling.LeadingWord(1)};
  }
  return powers;
}

// The leading 128 bits of 10^exponent, rounded down.
AIRLOCK_INLINE Wide PowerOfTen(int exponent) {
  static const PowerTable powers = BuildPowers();
  return powers[static_cast<size_t>(exponent - kLeastPower)];
}

constexpr int FloorLog2OfPowerOfTen(int exponent) { return (exponent * 1741647) >> 19; }

constexpr uint64_t kHiddenBit = uint64_t{1} << 52;
constexpr int kLeastExponent = -1074;

}  // namespace

Binary Unpack(uint64_t bits) {
  if (bits < kHiddenBit) return {bits, kLeastExponent};
  return {(bits & (kHiddenBit - 1)) | kHiddenBit, static_cast<int32_t>(bits >> 52) - 1 + kLeastExponent};
}

// The method of Eisel and Lemire: one wide product settles all but the numbers within its error of a midpoint.
Rounding NearestDouble(Decimal decimal) {
  if (decimal.exponent < kLeastPower) return {0, true};
  if (decimal.exponent > 308) return {kInfinityBits, true};
  const int zeros = std::countl_zero(decimal.digits);
  // The true value is (product.high + product.low / 2^64) * 2^scale, plus less than two units of product.low.
  const Wide product = Multiply(PowerOfTen(decimal.exponent), decimal.digits << zeros);
  const int scale = FloorLog2OfPowerOfTen(decimal.exponent) + 1 - zeros;

  const int dropped = std::max(10 + static_cast<int>(product.high >> 63), kLeastExponent - scale);
  if (dropped > 63) return {0, dropped > 65};
  const uint64_t below = (static_cast<uint64_t>(scale + dropped - kLeastExponent) << 52) + (product.high >> dropped);
  if (below >= kInfinityBits) return {kInfinityBits, true};

  const uint64_t half = uint64_t{1} << (dropped - 1), rest = product.high & (2 * half - 1);
  const bool is_near_midpoint = (rest == half && product.low == 0) || (rest == half - 1 && product.low >= ~uint64_t{1});
  if (is_near_midpoint) return {below, false};
  return {below + (rest >= half), true};
}

// Giulietti's method ("The Schubfach way to render doubles", 2020). The double and the ends of the interval that rounds
// to it are scaled, in quarters, by a power of ten that leaves in the interval at least one integer and at most one
// multiple of ten.
Decimal ShortestDecimal(uint64_t bits) {
  const auto [significand, exponent] = Unpack(bits);
  const bool is_lopsided = significand == kHiddenBit && exponent > kLeastExponent;
  const int power = (exponent * 1262611 - (is_lopsided ? 524031 : 0)) >> 22;
  const int shift = exponent + FloorLog2OfPowerOfTen(-power) + 1;
  Wide factor = PowerOfTen(-power);
  factor.high += ++factor.low == 0;
  // Rounds to odd, which keeps comparisons with multiples of four exact.
  const auto scale = [&](uint64_t quarters) {
    const Wide product = Multiply(factor, quarters << shift);
    return product.high | (product.low > 1);
  };
  const uint64_t excludes_ends = significand & 1;
  const uint64_t least = scale(4 * significand - 2 + is_lopsided) + excludes_ends;
  const uint64_t greatest = scale(4 * significand + 2) - excludes_ends;
  const uint64_t exact = scale(4 * significand);

  const uint64_t units = exact / 4, tens = units / 10;
  const bool ten_below_fits = least <= 40 * tens, ten_above_fits = 40 * tens + 40 <= greatest;
  if (units >= 10 && ten_below_fits != ten_above_fits) return {tens + ten_above_fits, power + 1};
  const bool below_fits = least <= 4 * units, above_fits = 4 * units + 4 <= greatest;
  const bool above_is_nearer = exact + (units & 1) > 4 * units + 2;
  return {units + (below_fits != above_fits ? above_fits : above_is_nearer), power};
}

}  // namespace airlock::json
