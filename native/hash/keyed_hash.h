#pragma once

#include <array>
#include <random>
#include <string_view>

#include "simd/platform.h"

namespace airlock {

// SipHash-1-3 under a secret of this process, so that a peer cannot choose texts that collide in a table.
// Reads up to eight bytes past the end.
inline uint64_t KeyedHash(std::string_view padded) {
  static const std::array<uint64_t, 2> secret = [] {
    std::random_device source;
    std::uniform_int_distribution<uint64_t> any;
    return std::array<uint64_t, 2>{any(source), any(source)};
  }();
  uint64_t v0 = secret[0] ^ 0x736f6d6570736575, v1 = secret[1] ^ 0x646f72616e646f6d;
  uint64_t v2 = secret[0] ^ 0x6c7967656e657261, v3 = secret[1] ^ 0x7465646279746573;
  const auto absorb = [&](uint64_t word) {
    v3 ^= word;
    v0 += v1;
    v2 += v3;
    v1 = std::rotl(v1, 13) ^ v0;
    v3 = std::rotl(v3, 16) ^ v2;
    v0 = std::rotl(v0, 32) + v3;
    v2 += v1;
    v1 = std::rotl(v1, 17) ^ v2;
    v3 = std::rotl(v3, 21) ^ v0;
    v2 = std::rotl(v2, 32);
    v0 ^= word;
  };

  const size_t rest = padded.size() % 8, whole = padded.size() - rest;
  for (size_t i = 0; i < whole; i += 8) absorb(LoadWord<uint64_t>(padded.data() + i));
  const uint64_t tail = LoadWord<uint64_t>(padded.data() + whole) & ((uint64_t{1} << (8 * rest)) - 1);
  absorb(tail | uint64_t{padded.size()} << 56);
  v2 ^= 0xFF;
  for (int round = 0; round < 3; ++round) absorb(0);
  return v0 ^ v1 ^ v2 ^ v3;
}

}  // namespace airlock
