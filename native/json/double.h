// Between decimals and doubles, exactly. The standard library's conversions are missing from systems that we support.
#pragma once

#include <cstdint>

namespace airlock::json {

// digits * 10^exponent
struct Decimal {
  uint64_t digits;
  int32_t exponent;

  bool operator==(const Decimal&) const = default;
};

// Doubles are never negative here, and are held as their bits, so the next one up is one more.
inline constexpr uint64_t kInfinityBits = uint64_t{0x7FF} << 52;

// significand * 2^exponent
struct Binary {
  uint64_t significand;
  int32_t exponent;
};
Binary Unpack(uint64_t bits);

struct Rounding {
  uint64_t bits;
  // If not, the decimal is too near the midpoint between `bits` and the next double up to tell which is nearer.
  bool is_certain;
};

// `digits` must not be zero.
Rounding NearestDouble(Decimal decimal);

// The nearest of the shortest decimals that read back as this double, which is finite and not zero. It may end in
// zeros.
Decimal ShortestDecimal(uint64_t bits);

}  // namespace airlock::json
