#pragma once

#include <algorithm>
#include <cassert>
#include <compare>

#include "simd/platform.h"

namespace airlock::json {

// Just enough exact arithmetic to build the table of powers and to settle a number that lies almost between two
// doubles.
class BigInteger {
 public:
  explicit BigInteger(uint64_t value) {
    for (; value != 0; value >>= 32) Push(static_cast<uint32_t>(value));
  }

  void MultiplyAdd(uint32_t factor, uint32_t addend) {
    uint64_t carry = addend;
    for (size_t i = 0; i < size_; ++i, carry >>= 32) {
      carry += uint64_t{limbs_[i]} * factor;
      limbs_[i] = static_cast<uint32_t>(carry);
    }
    if (carry != 0) Push(static_cast<uint32_t>(carry));
  }

  void MultiplyByPowerOfFive(int exponent) {
    for (; exponent >= 13; exponent -= 13) MultiplyAdd(1'220'703'125, 0);
    uint32_t factor = 1;
    for (; exponent > 0; --exponent) factor *= 5;
    MultiplyAdd(factor, 0);
  }

  void MultiplyByPowerOfTwo(int exponent) {
    MultiplyAdd(uint32_t{1} << (exponent % 32), 0);
    const auto shift = static_cast<size_t>(exponent / 32);
    assert(size_ + shift <= kMaxLimbs);
    std::copy_backward(limbs_, limbs_ + size_, limbs_ + size_ + shift);
    std::fill_n(limbs_, shift, 0);
    size_ += shift;
  }

  // Rounds down.
  void Divide(uint32_t divisor) {
    uint64_t remainder = 0;
    for (size_t i = size_; i-- > 0; remainder %= divisor) {
      remainder = remainder << 32 | limbs_[i];
      limbs_[i] = static_cast<uint32_t>(remainder / divisor);
    }
    if (limbs_[size_ - 1] == 0) --size_;
  }

  // The 64 bits that begin `word` words below the highest one bit. The value must be at least a limb longer than that.
  uint64_t LeadingWord(size_t word) const {
    const size_t top = size_ - 1 - 2 * word;
    const int shift = std::countl_zero(limbs_[size_ - 1]);
    return (uint64_t{limbs_[top]} << 32 | limbs_[top - 1]) << shift | uint64_t{limbs_[top - 2]} << shift >> 32;
  }

  std::strong_ordering operator<=>(const BigInteger& other) const {
    if (size_ != other.size_) return size_ <=> other.size_;
    size_t i = size_;
    while (i > 1 && limbs_[i - 1] == other.limbs_[i - 1]) --i;
    return limbs_[i - 1] <=> other.limbs_[i - 1];
  }

 private:
  // The longest number token is 6,800 bits, and scaling it to meet a double adds under 1,200.
  static constexpr size_t kMaxLimbs = 320;

  void Push(uint32_t limb) {
    assert(size_ < kMaxLimbs);
    limbs_[size_++] = limb;
  }

  uint32_t limbs_[kMaxLimbs];
  size_t size_ = 0;
};

}  // namespace airlock::json
