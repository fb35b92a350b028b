#include "hash/merkle.h"

#include <algorithm>
#include <bit>
#include <cstring>
#include <utility>

namespace airlock {
namespace {

// The prefixes keep a leaf from ever passing as an inner node.
constexpr char kLeafPrefix = 0;
constexpr char kNodePrefix = 1;
constexpr size_t kHashSize = sizeof(Digest);

Digest HashNode(const Digest& left, const Digest& right) {
  char input[1 + 2 * kHashSize] = {kNodePrefix};
  std::memcpy(input + 1, left.data(), kHashSize);
  std::memcpy(input + 1 + kHashSize, right.data(), kHashSize);
  return Sha256::Of({input, sizeof input});
}

Sha256 BeginLeaf() {
  Sha256 hasher;
  hasher.Update(&kLeafPrefix, 1);
  return hasher;
}

// A last node without a sibling moves up a level as it is. That gives the RFC's tree, which splits at powers of two.
size_t WidthAbove(size_t width) { return width / 2 + width % 2; }
bool HasSibling(size_t position, size_t width) { return (position ^ 1) < width; }

}  // namespace

Digest HashLeaf(std::string_view leaf) {
  Sha256 hasher = BeginLeaf();
  hasher.Update(leaf);
  return hasher.Finish();
}

std::array<Digest, 2> HashLeaves(std::string_view first, std::string_view second) {
  Sha256 first_hasher = BeginLeaf();
  Sha256 second_hasher = BeginLeaf();
  Sha256::UpdateBoth(first_hasher, first, second_hasher, second);
  return Sha256::FinishBoth(first_hasher, second_hasher);
}

MerkleTree::MerkleTree(std::vector<Digest> leaves) : leaf_count_(leaves.size()), nodes_(std::move(leaves)) {
  nodes_.reserve(2 * leaf_count_ + std::bit_width(leaf_count_));
  for (size_t level = 0, width = leaf_count_; width > 1; level += width, width = WidthAbove(width), ++height_) {
    for (size_t position = 0; position < width; position += 2) {
      const Digest left = nodes_[level + position];
      nodes_.push_back(HasSibling(position, width) ? HashNode(left, nodes_[level + position + 1]) : left);
    }
  }
}

uint8_t* MerkleTree::WritePath(size_t position, uint8_t* out) const {
  for (size_t level = 0, width = leaf_count_; width > 1; level += width, width = WidthAbove(width), position /= 2) {
    if (!HasSibling(position, width)) continue;
    std::memcpy(out, nodes_[level + (position ^ 1)].data(), kHashSize);
    out += kHashSize;
  }
  return out;
}

// Four slots a proof keep most nodes until they are needed again; the cap keeps the table in the CPU's cache.
ProofChecker::ProofChecker(size_t proof_count) : known_(std::bit_ceil(std::clamp<size_t>(4 * proof_count, 1, 4096))) {}

const Digest& ProofChecker::Parent(const Digest& left, const Digest& right) {
  uint32_t slot;
  std::memcpy(&slot, left.data(), sizeof slot);
  Node& node = known_[slot & (known_.size() - 1)];
  if (!node.is_set || node.left != left || node.right != right) node = {left, right, HashNode(left, right), true};
  return node.hash;
}

bool ProofChecker::Includes(const Digest& root, uint32_t tree_size, uint32_t position, const Digest& leaf,
                            std::string_view path) {
  if (position >= tree_size) return false;
  Digest hash = leaf;
  for (size_t width = tree_size; width > 1; width = WidthAbove(width), position /= 2) {
    if (!HasSibling(position, width)) continue;
    if (path.size() < kHashSize) return false;
    Digest sibling;
    std::memcpy(sibling.data(), path.data(), kHashSize);
    path.remove_prefix(kHashSize);
    hash = position % 2 == 0 ? Parent(hash, sibling) : Parent(sibling, hash);
  }
  return path.empty() && hash == root;
}

}  // namespace airlock
