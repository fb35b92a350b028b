// Whole batches of inclusion proofs in one call. lib/evidence/merkle.ts describes their layout.
#include "hash/merkle.h"

#include <algorithm>
#include <cstring>

#include "addon/module.h"
#include "addon/values.h"

namespace airlock::addon {
namespace {

constexpr size_t kSizeStart = 36;
constexpr size_t kLabelSize = 40;
constexpr size_t kPathStart = 44;
constexpr size_t kAnchorSize = kLabelSize + sizeof(Digest);
constexpr size_t kMaxTreeSize = 65536;
constexpr int32_t kNoAnchor = -1;

uint32_t ReadBigEndian(const uint8_t* bytes) {
  return uint32_t{bytes[0]} << 24 | uint32_t{bytes[1]} << 16 | uint32_t{bytes[2]} << 8 | bytes[3];
}

void WriteBigEndian(uint32_t number, uint8_t* out) {
  for (int shift = 24; shift >= 0; shift -= 8) *out++ = static_cast<uint8_t>(number >> shift);
}

// As with a ByteView, the pointer is good until JavaScript next runs.
int32_t* Int32Elements(Napi::Value value, size_t count) {
  napi_typedarray_type type;
  size_t length;
  void* data;
  const napi_status status = napi_get_typedarray_info(value.Env(), value, &type, &length, &data, nullptr, nullptr);
  if (status != napi_ok || type != napi_int32_array || length != count) {
    throw Napi::TypeError::New(value.Env(), "Expected an Int32Array with one element for each leaf.");
  }
  return static_cast<int32_t*>(data);
}

std::vector<Digest> HashEachLeaf(Napi::Array leaves) {
  const uint32_t count = leaves.Length();
  std::vector<Digest> hashes;
  hashes.reserve(count);
  for (uint32_t index = 0; index + 1 < count; index += 2) {
    const Napi::Value first = leaves.Get(index);
    const Napi::Value second = leaves.Get(index + 1);
    for (const Digest& hash : HashLeaves(ByteView(first).view(), ByteView(second).view())) hashes.push_back(hash);
  }
  if (count % 2 == 1) hashes.push_back(HashLeaf(ByteView(leaves.Get(count - 1)).view()));
  return hashes;
}

Napi::Value Prove(const Napi::CallbackInfo& info) {
  std::vector<Digest> leaves = HashEachLeaf(info[0].As<Napi::Array>());
  const size_t count = leaves.size();
  if (count == 0 || count > kMaxTreeSize) throw Napi::RangeError::New(info.Env(), "A tree has 1 to 65,536 leaves.");
  const MerkleTree tree(std::move(leaves));

  const size_t capacity = sizeof(Digest) + count * (kPathStart + tree.height() * sizeof(Digest));
  const auto built = Napi::Buffer<uint8_t>::New(info.Env(), capacity);
  uint8_t* const start = built.Data();
  std::memset(start, 0, capacity);
  int32_t* const ends = Int32Elements(info[1], count);
  uint8_t* out = std::copy(tree.root().begin(), tree.root().end(), start);
  for (uint32_t position = 0; position < count; ++position) {
    WriteBigEndian(position, out + kLabelSize);
    out = tree.WritePath(position, out + kPathStart);
    ends[position] = static_cast<int32_t>(out - start);
  }
  return built;
}

bool Proves(ProofChecker& checker, const ByteView& proof, const Digest& leaf, const uint8_t* anchor) {
  if (proof.size() < kPathStart || std::memcmp(proof.data(), anchor, kLabelSize) != 0) return false;
  Digest root;
  std::memcpy(root.data(), anchor + kLabelSize, root.size());
  const uint32_t position = ReadBigEndian(proof.data() + kLabelSize);
  return checker.Includes(root, ReadBigEndian(anchor + kSizeStart), position, leaf, proof.view().substr(kPathStart));
}

Napi::Value Verify(const Napi::CallbackInfo& info) {
  const std::vector<Digest> leaves = HashEachLeaf(info[0].As<Napi::Array>());
  const auto proofs = info[1].As<Napi::Array>();
  // Copies, because fetching a proof from its array could run JavaScript.
  const ByteView given_anchors(info[2]);
  const std::vector<uint8_t> anchors(given_anchors.data(), given_anchors.data() + given_anchors.size());
  const int32_t* const given_anchor_of = Int32Elements(info[3], leaves.size());
  std::vector<int32_t> anchor_of(given_anchor_of, given_anchor_of + leaves.size());

  ProofChecker checker(leaves.size());
  for (uint32_t index = 0; index < leaves.size(); ++index) {
    const size_t anchor = static_cast<uint32_t>(anchor_of[index]);
    const bool is_included =
        anchor < anchors.size() / kAnchorSize &&
        Proves(checker, ByteView(proofs.Get(index)), leaves[index], &anchors[anchor * kAnchorSize]);
    if (!is_included) anchor_of[index] = kNoAnchor;
  }
  std::copy(anchor_of.begin(), anchor_of.end(), Int32Elements(info[3], leaves.size()));
  return info.Env().Undefined();
}

}  // namespace

void RegisterMerkle(Napi::Env, Napi::Object exports) {
  Export<Prove>(exports, "merkleProve");
  Export<Verify>(exports, "merkleVerify");
}

}  // namespace airlock::addon
