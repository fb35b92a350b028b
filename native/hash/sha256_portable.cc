#include <utility>

#include "hash/sha256_kernel.h"

namespace airlock {
namespace {

// The round is a constant, so the working variables rotate by renaming and stay in registers.
template <size_t kRound>
AIRLOCK_INLINE void Round(uint32_t (&working)[8], uint32_t (&schedule)[16], const char* block) {
  uint32_t& word = schedule[kRound % 16];
  if constexpr (kRound < 16) {
    word = SwapBytes(LoadWord<uint32_t>(block + 4 * kRound));
  } else {
    const uint32_t early = schedule[(kRound - 15) % 16], late = schedule[(kRound - 2) % 16];
    word += (std::rotr(early, 7) ^ std::rotr(early, 18) ^ (early >> 3)) + schedule[(kRound - 7) % 16] +
            (std::rotr(late, 17) ^ std::rotr(late, 19) ^ (late >> 10));
  }
  constexpr size_t kA = 64 - kRound;
  const uint32_t a = working[kA % 8], b = working[(kA + 1) % 8], c = working[(kA + 2) % 8];
  const uint32_t e = working[(kA + 4) % 8], f = working[(kA + 5) % 8], g = working[(kA + 6) % 8];
  uint32_t& d = working[(kA + 3) % 8];
  uint32_t& h = working[(kA + 7) % 8];
  h += kSha256RoundConstants[kRound] + word + (g ^ (e & (f ^ g))) +
       (std::rotr(e, 6) ^ std::rotr(e, 11) ^ std::rotr(e, 25));
  d += h;
  h += (std::rotr(a, 2) ^ std::rotr(a, 13) ^ std::rotr(a, 22)) + (b ^ ((a ^ b) & (b ^ c)));
}

template <size_t... kRounds>
AIRLOCK_INLINE void CompressBlock(uint32_t* state, const char* block, std::index_sequence<kRounds...>) {
  uint32_t working[8], schedule[16];
  for (size_t i = 0; i < 8; ++i) working[i] = state[i];
  (Round<kRounds>(working, schedule, block), ...);
  for (size_t i = 0; i < 8; ++i) state[i] += working[i];
}

void Compress(Sha256Lane lane, size_t block_count) {
  for (size_t i = 0; i < block_count; ++i)
    CompressBlock(lane.state, lane.blocks + 64 * i, std::make_index_sequence<64>());
}

void CompressBoth(Sha256Lane first, Sha256Lane second, size_t block_count) {
  Compress(first, block_count);
  Compress(second, block_count);
}

}  // namespace

const Sha256Kernel kPortableSha256 = {Compress, CompressBoth};

}  // namespace airlock
