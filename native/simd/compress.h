// Compressing, for CPUs with no instruction for it.
#pragma once

#include <array>

#include "simd/platform.h"

namespace airlock {

// For each mask of eight bits, a byte for the place of each set bit: the shuffle that compresses eight bytes.
inline constexpr auto kPlacesOfBits = [] {
  std::array<uint64_t, 256> places{};
  for (unsigned mask = 1; mask < 256; ++mask) {
    places[mask] = places[mask & (mask - 1)] << 8 | static_cast<unsigned>(std::countr_zero(mask));
  }
  return places;
}();

// Block::StoreRanks, a bit at a time.
AIRLOCK_INLINE void StoreRanksInTurn(uint64_t mask, uint64_t among, uint32_t base, uint32_t* to) {
  for (; mask != 0; mask &= mask - 1) {
    const int rank = among == ~uint64_t{0} ? std::countr_zero(mask) : std::popcount(among & ~mask & (mask - 1));
    *to++ = base + static_cast<uint32_t>(rank);
  }
}

}  // namespace airlock
