#include "hash/sha256.h"

#include <algorithm>

#include "hash/sha256_kernel.h"
#include "simd/kernel.h"

namespace airlock {
namespace {

const Sha256Kernel& ActiveSha256() {
#if defined(AIRLOCK_X86) || defined(AIRLOCK_ARM)
  if (CpuHasSha256() && ActiveKernel() != Kernel::kScalar) return kHardwareSha256;
#endif
  return kPortableSha256;
}

}  // namespace

Digest Sha256::Of(std::string_view bytes) {
  Sha256 hasher;
  hasher.Update(bytes);
  return hasher.Finish();
}

std::string_view Sha256::FillPendingBlock(std::string_view bytes) {
  const size_t used = size_ % kBlockSize;
  if (used == 0) return bytes;
  const size_t taken = bytes.copy(pending_ + used, kBlockSize - used);
  size_ += taken;
  if (used + taken == kBlockSize) ActiveSha256().compress({state_, pending_}, 1);
  return bytes.substr(taken);
}

void Sha256::Update(const void* bytes, size_t size) {
  const std::string_view rest = FillPendingBlock({static_cast<const char*>(bytes), size});
  const size_t block_count = rest.size() / kBlockSize;
  if (block_count > 0) ActiveSha256().compress({state_, rest.data()}, block_count);
  rest.copy(pending_, kBlockSize, block_count * kBlockSize);
  size_ += rest.size();
}

void Sha256::UpdateBoth(Sha256& first, std::string_view first_bytes, Sha256& second, std::string_view second_bytes) {
  first_bytes = first.FillPendingBlock(first_bytes);
  second_bytes = second.FillPendingBlock(second_bytes);
  const size_t block_count = std::min(first_bytes.size(), second_bytes.size()) / kBlockSize;
  if (block_count > 0) {
    ActiveSha256().compress_both({first.state_, first_bytes.data()}, {second.state_, second_bytes.data()}, block_count);
  }
  const size_t done = block_count * kBlockSize;
  first.size_ += done;
  second.size_ += done;
  first.Update(first_bytes.substr(done));
  second.Update(second_bytes.substr(done));
}

size_t Sha256::Pad() {
  const size_t used = size_ % kBlockSize;
  const size_t block_count = used + 1 + sizeof size_ <= kBlockSize ? 1 : 2;
  std::memset(pending_ + used, 0, kBlockSize);
  pending_[used] = '\x80';
  StoreWord(pending_ + block_count * kBlockSize - sizeof size_, SwapBytes(size_ * 8));
  return block_count;
}

Digest Sha256::StateAsDigest() const {
  Digest digest;
  for (size_t i = 0; i < 8; ++i) StoreWord(&digest[4 * i], SwapBytes(state_[i]));
  return digest;
}

Digest Sha256::Finish() {
  ActiveSha256().compress({state_, pending_}, Pad());
  return StateAsDigest();
}

std::array<Digest, 2> Sha256::FinishBoth(Sha256& first, Sha256& second) {
  const size_t block_count = first.Pad();
  if (block_count != second.Pad()) return {first.Finish(), second.Finish()};
  ActiveSha256().compress_both({first.state_, first.pending_}, {second.state_, second.pending_}, block_count);
  return {first.StateAsDigest(), second.StateAsDigest()};
}

std::array<char, 64> ToHex(const Digest& digest) {
  const auto digit = [](int nibble) { return static_cast<char>(nibble + (nibble < 10 ? '0' : 'a' - 10)); };
  std::array<char, 64> hex;
  for (size_t i = 0; i < digest.size(); ++i) {
    hex[2 * i] = digit(digest[i] >> 4);
    hex[2 * i + 1] = digit(digest[i] & 0x0F);
  }
  return hex;
}

}  // namespace airlock
