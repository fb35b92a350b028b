#pragma once

#include <arm_neon.h>

#include <cstddef>

#include "simd/compress.h"
#include "simd/platform.h"

namespace airlock::neon {

struct Vector {
  static constexpr size_t kSize = 16;

  uint8x16_t bytes;

  static Vector Splat(uint8_t byte) { return {vdupq_n_u8(byte)}; }
  static Vector Load(const uint8_t* from) { return {vld1q_u8(from)}; }
  static Vector LoadNarrowed(const char16_t* from) {
    const auto* const units = reinterpret_cast<const uint16_t*>(from);
    return {vcombine_u8(vqmovn_u16(vld1q_u16(units)), vqmovn_u16(vld1q_u16(units + 8)))};
  }
  void Store(uint8_t* to) const { vst1q_u8(to, bytes); }
  void StoreWidened(char16_t* to) const {
    vst1q_u8(reinterpret_cast<uint8_t*>(to), vzip1q_u8(bytes, vdupq_n_u8(0)));
    vst1q_u8(reinterpret_cast<uint8_t*>(to + 8), vzip2q_u8(bytes, vdupq_n_u8(0)));
  }

  Vector And(Vector other) const { return {vandq_u8(bytes, other.bytes)}; }
  Vector Or(Vector other) const { return {vorrq_u8(bytes, other.bytes)}; }
  Vector Xor(Vector other) const { return {veorq_u8(bytes, other.bytes)}; }
  Vector Add(Vector other) const { return {vaddq_u8(bytes, other.bytes)}; }
  Vector SaturatingSub(Vector other) const { return {vqsubq_u8(bytes, other.bytes)}; }
  Vector HighNibbles() const { return {vshrq_n_u8(bytes, 4)}; }
  Vector Lookup(const uint8_t* table) const { return {vqtbl1q_u8(vld1q_u8(table), bytes)}; }

  // The rest work on all the parts of a block.
  static void LoadPartial(const uint8_t* from, size_t size, Vector* parts) {
    std::memset(parts, 0, 64);
    if (size > 0) std::memcpy(parts, from, size);
  }
  static void StoreCompressed(const Vector* parts, uint64_t mask, uint8_t* to) {
    for (size_t i = 0; i < 8; ++i, mask >>= 8) {
      const uint8x8_t eight = i % 2 == 0 ? vget_low_u8(parts[i / 2].bytes) : vget_high_u8(parts[i / 2].bytes);
      vst1_u8(to, vtbl1_u8(eight, vcreate_u8(kPlacesOfBits[mask & 0xFF])));
      to += std::popcount(mask & 0xFF);
    }
  }
  static AIRLOCK_INLINE void StoreRanks(uint64_t mask, uint64_t among, uint32_t base, uint32_t* to) {
    StoreRanksInTurn(mask, among, base, to);
  }
  static uint64_t HighBits(const Vector* parts) {
    uint8x16_t answers[4];
    for (size_t i = 0; i < 4; ++i) answers[i] = vtstq_u8(parts[i].bytes, vdupq_n_u8(0x80));
    return ToMask(answers);
  }
  static uint64_t Equal(const Vector* left, const Vector* right) {
    uint8x16_t answers[4];
    for (size_t i = 0; i < 4; ++i) answers[i] = vceqq_u8(left[i].bytes, right[i].bytes);
    return ToMask(answers);
  }
  // NEON has no instruction for this: give each byte its own bit, then add neighbours until eight bytes are left.
  static uint64_t ToMask(const uint8x16_t* answers) {
    const uint8x16_t bits = vreinterpretq_u8_u64(vdupq_n_u64(0x8040201008040201));
    const uint8x16_t low = vpaddq_u8(vandq_u8(answers[0], bits), vandq_u8(answers[1], bits));
    const uint8x16_t high = vpaddq_u8(vandq_u8(answers[2], bits), vandq_u8(answers[3], bits));
    const uint8x16_t all = vpaddq_u8(low, high);
    return vgetq_lane_u64(vreinterpretq_u64_u8(vpaddq_u8(all, all)), 0);
  }
};

#include "simd/block_inl.h"

}  // namespace airlock::neon
