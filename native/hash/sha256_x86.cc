#include "hash/sha256_kernel.h"

#if defined(AIRLOCK_X86)
#include <immintrin.h>

#include <utility>

namespace airlock {

AIRLOCK_TARGET_BEGIN("sha,sse4.1")
namespace {

AIRLOCK_INLINE __m128i Load128(const void* from) { return _mm_loadu_si128(static_cast<const __m128i*>(from)); }

// SHA-NI wants the eight state words as two registers, named here from the highest word down.
struct Hash {
  __m128i abef, cdgh;
  __m128i schedule[4];

  static AIRLOCK_INLINE Hash Load(const uint32_t* state) {
    const __m128i abcd = _mm_shuffle_epi32(Load128(state), 0x1B), efgh = _mm_shuffle_epi32(Load128(state + 4), 0x1B);
    return {_mm_unpackhi_epi64(efgh, abcd), _mm_unpacklo_epi64(efgh, abcd), {}};
  }

  AIRLOCK_INLINE void Store(uint32_t* state) const {
    _mm_storeu_si128(reinterpret_cast<__m128i*>(state), _mm_shuffle_epi32(_mm_unpackhi_epi64(cdgh, abef), 0x1B));
    _mm_storeu_si128(reinterpret_cast<__m128i*>(state + 4), _mm_shuffle_epi32(_mm_unpacklo_epi64(cdgh, abef), 0x1B));
  }

  AIRLOCK_INLINE void AddState(const Hash& other) {
    abef = _mm_add_epi32(abef, other.abef);
    cdgh = _mm_add_epi32(cdgh, other.cdgh);
  }

  template <size_t kGroup>
  AIRLOCK_INLINE void FourRounds(const char* block) {
    __m128i& words = schedule[kGroup % 4];
    if constexpr (kGroup < 4) {
      words = _mm_shuffle_epi8(Load128(block + 16 * kGroup), _mm_set_epi64x(0x0C0D0E0F08090A0B, 0x0405060700010203));
    } else {
      const __m128i latest = schedule[(kGroup + 3) % 4];
      const __m128i seven_back = _mm_alignr_epi8(latest, schedule[(kGroup + 2) % 4], 4);
      words = _mm_sha256msg2_epu32(_mm_add_epi32(_mm_sha256msg1_epu32(words, schedule[(kGroup + 1) % 4]), seven_back),
                                   latest);
    }
    const __m128i input = _mm_add_epi32(words, Load128(kSha256RoundConstants + 4 * kGroup));
    cdgh = _mm_sha256rnds2_epu32(cdgh, abef, input);
    abef = _mm_sha256rnds2_epu32(abef, cdgh, _mm_shuffle_epi32(input, 0x0E));
  }
};

#include "hash/sha256_lanes_inl.h"

}  // namespace
AIRLOCK_TARGET_END

const Sha256Kernel kHardwareSha256 = {Compress, CompressBoth};

}  // namespace airlock
#endif
