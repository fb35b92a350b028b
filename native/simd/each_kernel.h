// Compiles a generic algorithm once per kernel. In a source file, outside any namespace and after its other includes:
//
//   #define AIRLOCK_KERNEL_SOURCE "text/count_inl.h"
//   #include "simd/each_kernel.h"
//
//   size_t Count(std::string_view text) { return AIRLOCK_DISPATCH(CountSpaces)(text); }
//
// The named file has no include guard, includes or namespace of its own. It lands in airlock::scalar, airlock::avx2 and
// so on, where `Block` (block_inl.h) is that kernel's.
#include "simd/kernel.h"
#include "simd/scalar.h"

namespace airlock::scalar {
#include AIRLOCK_KERNEL_SOURCE
}

#if defined(AIRLOCK_X86)
#include "simd/avx2.h"
#include "simd/avx512.h"

AIRLOCK_AVX2_BEGIN
namespace airlock::avx2 {
#include AIRLOCK_KERNEL_SOURCE
}
AIRLOCK_TARGET_END

AIRLOCK_AVX512_BEGIN
namespace airlock::avx512 {
#include AIRLOCK_KERNEL_SOURCE
}
AIRLOCK_TARGET_END

#elif defined(AIRLOCK_ARM)
#include "simd/neon.h"

namespace airlock::neon {
#include AIRLOCK_KERNEL_SOURCE
}
#endif

#undef AIRLOCK_KERNEL_SOURCE
