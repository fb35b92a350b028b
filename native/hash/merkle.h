// RFC 9162 Merkle trees over SHA-256, and their inclusion proofs.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>
#include <vector>

#include "hash/sha256.h"

namespace airlock {

Digest HashLeaf(std::string_view leaf);
std::array<Digest, 2> HashLeaves(std::string_view first, std::string_view second);

class MerkleTree {
 public:
  // Takes the hashes of one or more leaves.
  explicit MerkleTree(std::vector<Digest> leaves);

  const Digest& root() const { return nodes_.back(); }
  // No path has more hashes than this.
  size_t height() const { return height_; }
  // Writes a leaf's inclusion path, from the leaf upwards, and returns where it ends.
  uint8_t* WritePath(size_t position, uint8_t* out) const;

 private:
  size_t leaf_count_;
  size_t height_ = 0;
  // Level after level, from the leaves to the root.
  std::vector<Digest> nodes_;
};

// Checks many proofs for about one inner hash each, because the paths of one tree meet. It remembers only what two
// children hash to, never that anything was valid, so one proof cannot affect the verdict on another.
class ProofChecker {
 public:
  explicit ProofChecker(size_t proof_count);

  bool Includes(const Digest& root, uint32_t tree_size, uint32_t position, const Digest& leaf, std::string_view path);

 private:
  struct Node {
    Digest left;
    Digest right;
    Digest hash;
    bool is_set = false;
  };

  const Digest& Parent(const Digest& left, const Digest& right);

  std::vector<Node> known_;
};

}  // namespace airlock
