#pragma once

#include <immintrin.h>

#include <cstddef>

#include "simd/compress.h"
#include "simd/platform.h"

#define AIRLOCK_AVX2_BEGIN AIRLOCK_TARGET_BEGIN("avx2,bmi,bmi2,popcnt")

AIRLOCK_AVX2_BEGIN
namespace airlock::avx2 {

struct Vector {
  static constexpr size_t kSize = 32;

  __m256i bytes;

  static Vector Splat(uint8_t byte) { return {_mm256_set1_epi8(static_cast<char>(byte))}; }
  static Vector Load(const uint8_t* from) { return {_mm256_loadu_si256(reinterpret_cast<const __m256i*>(from))}; }
  static Vector LoadNarrowed(const char16_t* from) {
    const auto* const halves = reinterpret_cast<const __m256i*>(from);
    const __m256i most = _mm256_set1_epi16(0xFF);
    const __m256i low = _mm256_min_epu16(_mm256_loadu_si256(halves), most),
                  high = _mm256_min_epu16(_mm256_loadu_si256(halves + 1), most);
    return {_mm256_permute4x64_epi64(_mm256_packus_epi16(low, high), 0xD8)};
  }
  void Store(uint8_t* to) const { _mm256_storeu_si256(reinterpret_cast<__m256i*>(to), bytes); }
  void StoreWidened(char16_t* to) const {
    _mm256_storeu_si256(reinterpret_cast<__m256i*>(to), _mm256_cvtepu8_epi16(_mm256_castsi256_si128(bytes)));
    _mm256_storeu_si256(reinterpret_cast<__m256i*>(to + 16), _mm256_cvtepu8_epi16(_mm256_extracti128_si256(bytes, 1)));
  }

  Vector And(Vector other) const { return {_mm256_and_si256(bytes, other.bytes)}; }
  Vector Or(Vector other) const { return {_mm256_or_si256(bytes, other.bytes)}; }
  Vector Xor(Vector other) const { return {_mm256_xor_si256(bytes, other.bytes)}; }
  Vector Add(Vector other) const { return {_mm256_add_epi8(bytes, other.bytes)}; }
  Vector SaturatingSub(Vector other) const { return {_mm256_subs_epu8(bytes, other.bytes)}; }
  Vector HighNibbles() const { return Vector{_mm256_srli_epi16(bytes, 4)}.And(Splat(0x0F)); }
  Vector Lookup(const uint8_t* table) const {
    const __m128i entries = _mm_loadu_si128(reinterpret_cast<const __m128i*>(table));
    return {_mm256_shuffle_epi8(_mm256_broadcastsi128_si256(entries), bytes)};
  }

  // The rest work on all the parts of a block.
  static void LoadPartial(const uint8_t* from, size_t size, Vector* parts) {
    std::memset(parts, 0, 64);
    if (size > 0) std::memcpy(parts, from, size);
  }
  static void StoreCompressed(const Vector* parts, uint64_t mask, uint8_t* to) {
    for (size_t at = 0; at < 64; at += 8, mask >>= 8) {
      const __m128i eight = _mm_cvtsi64_si128(LoadWord<int64_t>(reinterpret_cast<const uint8_t*>(parts) + at));
      const __m128i places = _mm_cvtsi64_si128(static_cast<int64_t>(kPlacesOfBits[mask & 0xFF]));
      StoreWord(to, _mm_cvtsi128_si64(_mm_shuffle_epi8(eight, places)));
      to += std::popcount(mask & 0xFF);
    }
  }
  static AIRLOCK_INLINE void StoreRanks(uint64_t mask, uint64_t among, uint32_t base, uint32_t* to) {
    StoreRanksInTurn(mask, among, base, to);
  }
  static uint64_t HighBits(const Vector* parts) {
    const uint64_t low = static_cast<uint32_t>(_mm256_movemask_epi8(parts[0].bytes));
    const uint64_t high = static_cast<uint32_t>(_mm256_movemask_epi8(parts[1].bytes));
    return low | (high << 32);
  }
  static uint64_t Equal(const Vector* left, const Vector* right) {
    const Vector equal[] = {{_mm256_cmpeq_epi8(left[0].bytes, right[0].bytes)},
                            {_mm256_cmpeq_epi8(left[1].bytes, right[1].bytes)}};
    return HighBits(equal);
  }
};

#include "simd/block_inl.h"

}  // namespace airlock::avx2
AIRLOCK_TARGET_END
