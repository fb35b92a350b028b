// What differs between compilers and CPU families, named once.
#pragma once

#include <bit>
#include <cstdint>
#include <cstring>

#if defined(__x86_64__) || defined(_M_X64)
#define AIRLOCK_X86 1
#elif defined(__aarch64__) || defined(_M_ARM64)
#define AIRLOCK_ARM 1
#endif

#define AIRLOCK_PRAGMA(text) _Pragma(#text)

// Functions defined between BEGIN and END may use the named instructions. Include headers before BEGIN: an inline
// function compiled for a newer CPU could be the copy that the linker keeps for everyone.
#if defined(__clang__)
#define AIRLOCK_TARGET_BEGIN(features) \
  AIRLOCK_PRAGMA(clang attribute push(__attribute__((target(features))), apply_to = function))
#define AIRLOCK_TARGET_END AIRLOCK_PRAGMA(clang attribute pop)
#elif defined(__GNUC__)
#define AIRLOCK_TARGET_BEGIN(features) AIRLOCK_PRAGMA(GCC push_options) AIRLOCK_PRAGMA(GCC target(features))
#define AIRLOCK_TARGET_END AIRLOCK_PRAGMA(GCC pop_options)
#else
#define AIRLOCK_TARGET_BEGIN(features)
#define AIRLOCK_TARGET_END
#endif

#if defined(__GNUC__) || defined(__clang__)
#define AIRLOCK_INLINE inline __attribute__((always_inline))
#define AIRLOCK_NOINLINE __attribute__((noinline))
#else
#define AIRLOCK_INLINE __forceinline
#define AIRLOCK_NOINLINE __declspec(noinline)
#endif

namespace airlock {

static_assert(std::endian::native == std::endian::little, "Masks and word loads assume a little-endian CPU");

template <typename Word>
AIRLOCK_INLINE Word LoadWord(const void* from) {
  Word word;
  std::memcpy(&word, from, sizeof word);
  return word;
}

template <typename Word>
AIRLOCK_INLINE void StoreWord(void* to, Word word) {
  std::memcpy(to, &word, sizeof word);
}

// Compilers turn both into one instruction.
constexpr uint32_t SwapBytes(uint32_t word) {
  return (word << 24) | ((word & 0xFF00) << 8) | ((word >> 8) & 0xFF00) | (word >> 24);
}
constexpr uint64_t SwapBytes(uint64_t word) {
  return (uint64_t{SwapBytes(static_cast<uint32_t>(word))} << 32) | SwapBytes(static_cast<uint32_t>(word >> 32));
}

}  // namespace airlock
