// The kernel for any CPU: eight bytes in an ordinary register.
#pragma once

#include <cstddef>

#include "simd/compress.h"
#include "simd/platform.h"

namespace airlock::scalar {

struct Vector {
  static constexpr size_t kSize = 8;
  static constexpr uint64_t kOnes = 0x0101010101010101, kHigh = kOnes * 0x80, kLow = ~kHigh;

  uint64_t bytes;

  static Vector Splat(uint8_t byte) { return {kOnes * byte}; }
  static Vector Load(const uint8_t* from) { return {LoadWord<uint64_t>(from)}; }
  static Vector LoadNarrowed(const char16_t* from) {
    uint64_t narrowed = 0;
    for (size_t i = 0; i < kSize; ++i) narrowed |= uint64_t{from[i] < 0xFF ? from[i] : 0xFFu} << (8 * i);
    return {narrowed};
  }
  void Store(uint8_t* to) const { StoreWord(to, bytes); }
  void StoreWidened(char16_t* to) const {
    for (size_t i = 0; i < kSize; ++i) to[i] = static_cast<uint8_t>(bytes >> (8 * i));
  }

  Vector And(Vector other) const { return {bytes & other.bytes}; }
  Vector Or(Vector other) const { return {bytes | other.bytes}; }
  Vector Xor(Vector other) const { return {bytes ^ other.bytes}; }
  Vector Add(Vector other) const { return {((bytes & kLow) + (other.bytes & kLow)) ^ ((bytes ^ other.bytes) & kHigh)}; }
  Vector SaturatingSub(Vector other) const {
    const uint64_t same = ~(bytes ^ other.bytes);
    const uint64_t difference = ((bytes | kHigh) - (other.bytes & kLow)) ^ (same & kHigh);
    const uint64_t borrowed = ((~bytes & other.bytes) | (same & difference)) & kHigh;
    return {difference & ~((borrowed >> 7) * 0xFF)};
  }
  Vector HighNibbles() const { return {(bytes >> 4) & (kOnes * 0x0F)}; }
  Vector Lookup(const uint8_t* table) const {
    uint64_t entries = 0;
    for (size_t shift = 0; shift < 64; shift += 8) entries |= uint64_t{table[(bytes >> shift) & 0x0F]} << shift;
    return {entries};
  }

  // The rest work on all the parts of a block.
  static void LoadPartial(const uint8_t* from, size_t size, Vector* parts) {
    std::memset(parts, 0, 64);
    if (size > 0) std::memcpy(parts, from, size);
  }
  static void StoreCompressed(const Vector* parts, uint64_t mask, uint8_t* to) {
    for (; mask != 0; mask &= mask - 1) *to++ = reinterpret_cast<const uint8_t*>(parts)[std::countr_zero(mask)];
  }
  static AIRLOCK_INLINE void StoreRanks(uint64_t mask, uint64_t among, uint32_t base, uint32_t* to) {
    StoreRanksInTurn(mask, among, base, to);
  }
  static uint64_t HighBits(const Vector* parts) {
    // The product gathers the top bit of every byte into the top byte.
    uint64_t mask = 0;
    for (size_t i = 0; i < 8; ++i) mask |= (((parts[i].bytes & kHigh) * 0x0002040810204081) >> 56) << (8 * i);
    return mask;
  }
  static uint64_t Equal(const Vector* left, const Vector* right) {
    Vector differs[8];
    for (size_t i = 0; i < 8; ++i) {
      const uint64_t bits = left[i].bytes ^ right[i].bytes;
      differs[i] = {((bits & kLow) + kLow) | bits};
    }
    return ~HighBits(differs);
  }
};

#include "simd/block_inl.h"

}  // namespace airlock::scalar
