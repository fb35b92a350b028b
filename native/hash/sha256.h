// SHA-256 (FIPS 180-4) on the CPU's own instructions where it has them.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>

namespace airlock {

using Digest = std::array<uint8_t, 32>;

class Sha256 {
 public:
  static constexpr size_t kBlockSize = 64;

  static Digest Of(std::string_view bytes);

  void Update(const void* bytes, size_t size);
  void Update(std::string_view bytes) { Update(bytes.data(), bytes.size()); }
  // The hasher is spent afterwards.
  Digest Finish();

  // Each round waits for the one before it, so the CPU can advance a second hash in nearly the same time.
  static void UpdateBoth(Sha256& first, std::string_view first_bytes, Sha256& second, std::string_view second_bytes);
  static std::array<Digest, 2> FinishBoth(Sha256& first, Sha256& second);

 private:
  // Returns what is left of `bytes` after adding to a block that was begun.
  std::string_view FillPendingBlock(std::string_view bytes);
  // Returns how many blocks are then pending.
  size_t Pad();
  Digest StateAsDigest() const;

  uint32_t state_[8] = {0x6a09e667, 0xbb67ae85, 0x3c6ef372, 0xa54ff53a, 0x510e527f, 0x9b05688c, 0x1f83d9ab, 0x5be0cd19};
  uint64_t size_ = 0;
  char pending_[2 * kBlockSize];
};

// Lower case.
std::array<char, 64> ToHex(const Digest& digest);

}  // namespace airlock
