#include "simd/kernel.h"

#include <atomic>

#if defined(AIRLOCK_X86) && defined(_MSC_VER)
#include <intrin.h>
#elif defined(AIRLOCK_X86)
#include <cpuid.h>
#elif defined(AIRLOCK_ARM) && defined(__linux__)
#include <sys/auxv.h>
#endif

namespace airlock {
namespace {

struct Features {
  bool avx2 = false;
  bool avx512 = false;
  bool neon = false;
  bool sha256 = false;
};

#if defined(AIRLOCK_X86)

struct Registers {
  uint32_t eax, ebx, ecx, edx;
};

#if defined(_MSC_VER)
Registers Cpuid(int leaf) {
  std::array<int, 4> registers;
  __cpuidex(registers.data(), leaf, 0);
  return std::bit_cast<Registers>(registers);
}
uint32_t RegistersSavedBySystem() { return static_cast<uint32_t>(_xgetbv(0)); }
#else
Registers Cpuid(int leaf) {
  Registers registers;
  __cpuid_count(leaf, 0, registers.eax, registers.ebx, registers.ecx, registers.edx);
  return registers;
}
uint32_t RegistersSavedBySystem() {
  uint32_t low, high;
  __asm__ volatile("xgetbv" : "=a"(low), "=d"(high) : "c"(0));
  return low;
}
#endif

constexpr bool HasAll(uint32_t bits, uint32_t wanted) { return (bits & wanted) == wanted; }

Features Detect() {
  constexpr uint32_t kSse41 = 1u << 19, kPopcnt = 1u << 23, kOsXsave = 1u << 27;
  constexpr uint32_t kBmi1 = 1u << 3, kAvx2 = 1u << 5, kBmi2 = 1u << 8, kSha = 1u << 29;
  constexpr uint32_t kAvx512F = 1u << 16, kAvx512Bw = 1u << 30, kAvx512Vl = 1u << 31;
  constexpr uint32_t kVbmi = 1u << 1, kVbmi2 = 1u << 6;
  constexpr uint32_t kYmmState = 0x06, kZmmState = 0xE6;

  Features features;
  if (Cpuid(0).eax < 7) return features;
  const Registers basic = Cpuid(1), extended = Cpuid(7);
  const uint32_t saved = HasAll(basic.ecx, kOsXsave) ? RegistersSavedBySystem() : 0;
  features.sha256 = HasAll(basic.ecx, kSse41) && HasAll(extended.ebx, kSha);
  features.avx2 = HasAll(saved, kYmmState) && HasAll(basic.ecx, kPopcnt) && HasAll(extended.ebx, kAvx2 | kBmi1 | kBmi2);
  // Asking for VBMI2 also leaves out the first AVX-512 CPUs, which lower their clock when they run it.
  features.avx512 = features.avx2 && HasAll(saved, kZmmState) &&
                    HasAll(extended.ebx, kAvx512F | kAvx512Bw | kAvx512Vl) && HasAll(extended.ecx, kVbmi | kVbmi2);
  return features;
}

#elif defined(AIRLOCK_ARM) && defined(__linux__)

Features Detect() {
  constexpr unsigned long kSha2 = 1ul << 6;
  return {.neon = true, .sha256 = (getauxval(AT_HWCAP) & kSha2) != 0};
}

#elif defined(AIRLOCK_ARM) && (defined(__APPLE__) || defined(_WIN32))

// Both systems require the SHA-2 instructions.
Features Detect() { return {.neon = true, .sha256 = true}; }

#else

Features Detect() { return {}; }

#endif

const Features kFeatures = Detect();

Kernel FastestKernel() {
  Kernel fastest = Kernel::kScalar;
  for (const Kernel kernel : kKernels) {
    if (CpuRuns(kernel)) fastest = kernel;
  }
  return fastest;
}

std::atomic<Kernel> active_kernel = FastestKernel();

}  // namespace

std::string_view KernelName(Kernel kernel) {
  constexpr std::string_view kNames[] = {"scalar", "avx2", "avx512", "neon"};
  return kNames[static_cast<size_t>(kernel)];
}

bool CpuRuns(Kernel kernel) {
  const bool runs[] = {true, kFeatures.avx2, kFeatures.avx512, kFeatures.neon};
  return runs[static_cast<size_t>(kernel)];
}

bool CpuHasSha256() { return kFeatures.sha256; }

Kernel ActiveKernel() { return active_kernel.load(std::memory_order_relaxed); }

bool ForceKernel(Kernel kernel) {
  if (!CpuRuns(kernel)) return false;
  active_kernel.store(kernel, std::memory_order_relaxed);
  return true;
}

}  // namespace airlock
