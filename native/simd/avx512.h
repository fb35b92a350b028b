#pragma once

#include <immintrin.h>

#include <cstddef>

#include "simd/platform.h"

#define AIRLOCK_AVX512_BEGIN \
  AIRLOCK_TARGET_BEGIN("avx2,bmi,bmi2,popcnt,avx512f,avx512bw,avx512vl,avx512vbmi,avx512vbmi2")

AIRLOCK_AVX512_BEGIN
namespace airlock::avx512 {

// Zero-masked intrinsics with a full mask compile to the plain instructions. GCC 12 warns about some plain ones.
struct Vector {
  static constexpr size_t kSize = 64;

  __m512i bytes;

  static Vector Splat(uint8_t byte) { return {_mm512_set1_epi8(static_cast<char>(byte))}; }
  static Vector Load(const uint8_t* from) { return {_mm512_loadu_si512(from)}; }
  static Vector LoadNarrowed(const char16_t* from) {
    const __m512i most = _mm512_set1_epi16(0xFF);
    const __m512i low = _mm512_min_epu16(_mm512_loadu_si512(from), most),
                  high = _mm512_min_epu16(_mm512_loadu_si512(from + 32), most);
    return {
        _mm512_maskz_permutexvar_epi64(0xFF, _mm512_set_epi64(7, 5, 3, 1, 6, 4, 2, 0), _mm512_packus_epi16(low, high))};
  }
  void Store(uint8_t* to) const { _mm512_storeu_si512(to, bytes); }
  void StoreWidened(char16_t* to) const {
    _mm512_storeu_si512(to, _mm512_cvtepu8_epi16(_mm512_maskz_extracti64x4_epi64(0xFF, bytes, 0)));
    _mm512_storeu_si512(to + 32, _mm512_cvtepu8_epi16(_mm512_maskz_extracti64x4_epi64(0xFF, bytes, 1)));
  }

  Vector And(Vector other) const { return {_mm512_and_si512(bytes, other.bytes)}; }
  Vector Or(Vector other) const { return {_mm512_or_si512(bytes, other.bytes)}; }
  Vector Xor(Vector other) const { return {_mm512_xor_si512(bytes, other.bytes)}; }
  Vector Add(Vector other) const { return {_mm512_add_epi8(bytes, other.bytes)}; }
  Vector SaturatingSub(Vector other) const { return {_mm512_subs_epu8(bytes, other.bytes)}; }
  Vector HighNibbles() const { return Vector{_mm512_srli_epi16(bytes, 4)}.And(Splat(0x0F)); }
  Vector Lookup(const uint8_t* table) const {
    const __m128i entries = _mm_loadu_si128(reinterpret_cast<const __m128i*>(table));
    return {_mm512_shuffle_epi8(_mm512_maskz_broadcast_i32x4(0xFFFF, entries), bytes)};
  }

  // The rest work on all the parts of a block.
  static void LoadPartial(const uint8_t* from, size_t size, Vector* parts) {
    parts->bytes = _mm512_maskz_loadu_epi8(_bzhi_u64(~uint64_t{0}, static_cast<unsigned>(size)), from);
  }
  // Compressing straight to memory is slow on some CPUs.
  static void StoreCompressed(const Vector* parts, uint64_t mask, uint8_t* to) {
    _mm512_storeu_si512(to, _mm512_maskz_compress_epi8(mask, parts->bytes));
  }
  static AIRLOCK_INLINE void StoreRanks(uint64_t mask, uint64_t among, uint32_t base, uint32_t* to) {
    const __m512i places =
        _mm512_set_epi64(0x3F3E3D3C3B3A3938, 0x3736353433323130, 0x2F2E2D2C2B2A2928, 0x2726252423222120,
                         0x1F1E1D1C1B1A1918, 0x1716151413121110, 0x0F0E0D0C0B0A0908, 0x0706050403020100);
    __m512i ranks = _mm512_maskz_compress_epi8(_pext_u64(mask, among), places);
    const uint32_t* const end = to + std::popcount(mask);
    do {
      const __m512i sixteen = _mm512_maskz_cvtepu8_epi32(0xFFFF, _mm512_maskz_extracti32x4_epi32(0xF, ranks, 0));
      _mm512_storeu_si512(to, _mm512_add_epi32(sixteen, _mm512_set1_epi32(static_cast<int>(base))));
      ranks = _mm512_maskz_alignr_epi32(0xFFFF, ranks, ranks, 4);
    } while ((to += 16) < end);
  }
  static uint64_t HighBits(const Vector* parts) { return _mm512_movepi8_mask(parts->bytes); }
  static uint64_t Equal(const Vector* left, const Vector* right) {
    return _mm512_cmpeq_epi8_mask(left->bytes, right->bytes);
  }
};

#include "simd/block_inl.h"

}  // namespace airlock::avx512
AIRLOCK_TARGET_END
