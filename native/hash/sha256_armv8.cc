#include "hash/sha256_kernel.h"

#if defined(AIRLOCK_ARM)
// Before version 16, Clang's header declares these intrinsics only when the whole file may use them.
#if defined(__clang__) && __clang_major__ < 16 && !defined(__ARM_FEATURE_SHA2)
#define __ARM_FEATURE_SHA2 1
#endif
#include <arm_neon.h>

#include <utility>

namespace airlock {

#if defined(__clang__)
AIRLOCK_TARGET_BEGIN("sha2")
#else
AIRLOCK_TARGET_BEGIN("+crypto")
#endif
namespace {

struct Hash {
  uint32x4_t abcd, efgh;
  uint32x4_t schedule[4];

  static AIRLOCK_INLINE Hash Load(const uint32_t* state) { return {vld1q_u32(state), vld1q_u32(state + 4), {}}; }

  AIRLOCK_INLINE void Store(uint32_t* state) const {
    vst1q_u32(state, abcd);
    vst1q_u32(state + 4, efgh);
  }

  AIRLOCK_INLINE void AddState(const Hash& other) {
    abcd = vaddq_u32(abcd, other.abcd);
    efgh = vaddq_u32(efgh, other.efgh);
  }

  template <size_t kGroup>
  AIRLOCK_INLINE void FourRounds(const char* block) {
    uint32x4_t& words = schedule[kGroup % 4];
    if constexpr (kGroup < 4) {
      words = vreinterpretq_u32_u8(vrev32q_u8(vld1q_u8(reinterpret_cast<const uint8_t*>(block) + 16 * kGroup)));
    } else {
      words = vsha256su1q_u32(vsha256su0q_u32(words, schedule[(kGroup + 1) % 4]), schedule[(kGroup + 2) % 4],
                              schedule[(kGroup + 3) % 4]);
    }
    const uint32x4_t input = vaddq_u32(words, vld1q_u32(kSha256RoundConstants + 4 * kGroup));
    const uint32x4_t abcd_before = abcd;
    abcd = vsha256hq_u32(abcd, efgh, input);
    efgh = vsha256h2q_u32(efgh, abcd_before, input);
  }
};

#include "hash/sha256_lanes_inl.h"

}  // namespace
AIRLOCK_TARGET_END

const Sha256Kernel kHardwareSha256 = {Compress, CompressBoth};

}  // namespace airlock
#endif
