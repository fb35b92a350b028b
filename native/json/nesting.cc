#include "json/nesting.h"

#include "hash/keyed_hash.h"

namespace airlock::json {

void Nesting::Reset() {
  frames_.Reset();
  key_bytes_.Reset();
  key_bounds_.Reset();
  slots_.Reset();
  key_bounds_.Push(0);
  Open(Kind::kDocument);
}

Path Nesting::CurrentPath(size_t skipped) const {
  const KeyList all_keys = {key_bytes_.begin(), key_bounds_.begin(), key_bounds_.size() - 1};
  Path path;
  path.reserve(depth() - skipped);
  for (size_t level = skipped + 1; level < frames_.size(); ++level) {
    const Frame& frame = frames_[level];
    const size_t key = frame.first_key + frame.position;
    if (frame.kind == Kind::kArray) {
      path.push_back({frame.position, false, {}});
    } else if (key < all_keys.size) {
      path.push_back({frame.position, true, std::string(all_keys[key])});
    }
  }
  return path;
}

bool Nesting::LastKeyIsNew() const {
  const KeyList all = keys();
  const std::string_view last = all[all.size - 1];
  const uint64_t mask = MaskOfFirstBytes(last.size()), head = LoadWord<uint64_t>(last.data()) & mask;
  for (size_t i = 0; i + 1 < all.size; ++i) {
    if ((LoadWord<uint64_t>(all[i].data()) & mask) == head && all[i] == last) return false;
  }
  return true;
}

bool Nesting::AddLastKeyToTable() {
  const KeyList all = keys();
  const auto last = static_cast<uint32_t>(all.size - 1);
  uint32_t& table_size = frames_.back().table_size;
  if (last >= table_size / 4 * 3) {
    // Growing hashes every key again, so a small table grows in long strides. A large one must not waste memory.
    slots_.Pop(table_size);
    table_size = table_size == 0 ? 512 : table_size < (1u << 19) ? table_size * 4 : table_size * 2;
    std::fill_n(slots_.Extend(table_size), table_size, 0);
    for (uint32_t index = 0; index < last; ++index) Insert(all, index);
  }
  return Insert(all, last);
}

// A slot holds the key's index plus one in its low bits, and in the rest more of its hash, to spare most comparisons.
bool Nesting::Insert(const KeyList& keys, uint32_t index) {
  const uint32_t mask = frames_.back().table_size - 1;
  uint32_t* const table = slots_.end() - mask - 1;
  const uint64_t hash = KeyedHash(keys[index]);
  const uint32_t tag = static_cast<uint32_t>(hash >> 32) & ~mask;
  uint32_t slot = static_cast<uint32_t>(hash) & mask;
  for (; table[slot] != 0; slot = (slot + 1) & mask) {
    if ((table[slot] & ~mask) == tag && keys[(table[slot] & mask) - 1] == keys[index]) return false;
  }
  table[slot] = tag | (index + 1);
  return true;
}

}  // namespace airlock::json
