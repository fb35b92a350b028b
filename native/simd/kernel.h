// Which vector instructions this process uses. See each_kernel.h for writing code above them.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include "simd/platform.h"

namespace airlock {

enum class Kernel : uint8_t { kScalar, kAvx2, kAvx512, kNeon };

// Slowest first.
inline constexpr std::array kKernels = {Kernel::kScalar, Kernel::kAvx2, Kernel::kAvx512, Kernel::kNeon};

std::string_view KernelName(Kernel kernel);
bool CpuRuns(Kernel kernel);
bool CpuHasSha256();

// The fastest kernel that this CPU runs, unless another was forced.
Kernel ActiveKernel();

// Applies to the whole process. Kernels agree on every result, so work in flight is unharmed. False if the CPU lacks
// it.
bool ForceKernel(Kernel kernel);

}  // namespace airlock

// The address of the active kernel's copy of a function that each_kernel.h compiled.
#if defined(AIRLOCK_X86)
#define AIRLOCK_DISPATCH(function)                                                        \
  (::airlock::ActiveKernel() == ::airlock::Kernel::kAvx512 ? &::airlock::avx512::function \
   : ::airlock::ActiveKernel() == ::airlock::Kernel::kAvx2 ? &::airlock::avx2::function   \
                                                           : &::airlock::scalar::function)
#elif defined(AIRLOCK_ARM)
#define AIRLOCK_DISPATCH(function) \
  (::airlock::ActiveKernel() == ::airlock::Kernel::kNeon ? &::airlock::neon::function : &::airlock::scalar::function)
#else
#define AIRLOCK_DISPATCH(function) (&::airlock::scalar::function)
#endif
