#pragma once

#include <string_view>

#include "json/failure.h"
#include "json/growable.h"

namespace airlock::json {

// The keys of one object, decoded and padded, in the order they were read.
struct KeyList {
  const char* bytes;
  // One more than there are keys.
  const uint32_t* bounds;
  size_t size;

  std::string_view operator[](size_t index) const { return {bytes + bounds[index], bounds[index + 1] - bounds[index]}; }
};

// Keeps, of a word loaded from a padded text, only the bytes that belong to it.
AIRLOCK_INLINE uint64_t MaskOfFirstBytes(size_t size) {
  return size >= 8 ? ~uint64_t{0} : (uint64_t{1} << (8 * size)) - 1;
}

// The containers that are open, and the keys read so far in each. It knows the current path, and finds duplicate keys.
class Nesting {
 public:
  enum class Kind : uint32_t { kDocument, kArray, kObject };

  Nesting() { Reset(); }
  void Reset();

  Kind kind() const { return frames_.back().kind; }
  size_t depth() const { return frames_.size() - 1; }
  // Of the innermost object.
  KeyList keys() const {
    const uint32_t first = frames_.back().first_key;
    return {key_bytes_.begin(), &key_bounds_[first], key_bounds_.size() - 1 - first};
  }
  // To the value being read, or to its object while a key is being read, less the first `skipped` steps.
  Path CurrentPath(size_t skipped = 0) const;
  uint32_t PositionOfStep(size_t step) const { return frames_[step + 1].position; }

  AIRLOCK_INLINE void Open(Kind kind) { frames_.Push({kind, 0, static_cast<uint32_t>(key_bounds_.size() - 1), 0, 0}); }
  void NextPosition() { ++frames_.back().position; }
  void CloseArray() { frames_.Pop(); }

  // False if the innermost object already has this key, which must be padded.
  AIRLOCK_INLINE bool AddKey(std::string_view key) {
    key_bytes_.AppendPadded(key.data(), key.size());
    key_bounds_.Push(static_cast<uint32_t>(key_bytes_.size()));
    Frame& frame = frames_.back();
    if (frame.position >= kMostKeysWithoutTable) return AddLastKeyToTable();
    const uint64_t bit = FilterBit(key);
    const bool may_repeat = (frame.filter & bit) != 0;
    frame.filter |= bit;
    return !may_repeat || LastKeyIsNew();
  }

  // Frees the innermost object's table, while its keys can still be read.
  AIRLOCK_INLINE void EndKeys() {
    if (frames_.back().table_size == 0) return;
    slots_.Pop(frames_.back().table_size);
    slots_.Trim();
  }
  AIRLOCK_INLINE void CloseObject() {
    key_bounds_.Truncate(frames_.back().first_key + 1);
    key_bytes_.Truncate(key_bounds_.back());
    frames_.Pop();
  }

 private:
  // Up to here, keys that a peer chose to collide in the filter cost at most this many comparisons each.
  static constexpr uint32_t kMostKeysWithoutTable = 32;

  struct Frame {
    Kind kind;
    uint32_t position;
    uint32_t first_key;
    // The innermost object's table is the last this many slots.
    uint32_t table_size;
    uint64_t filter;
  };

  static AIRLOCK_INLINE uint64_t FilterBit(std::string_view key) {
    const uint64_t head = LoadWord<uint64_t>(key.data()) & MaskOfFirstBytes(key.size());
    const uint64_t last = key.empty() ? 0 : static_cast<uint8_t>(key.back());
    return uint64_t{1} << ((head + (last << 8) + key.size()) * 0x9E3779B97F4A7C15 >> 58);
  }

  bool LastKeyIsNew() const;
  bool AddLastKeyToTable();
  bool Insert(const KeyList& keys, uint32_t index);

  Growable<Frame> frames_;
  Growable<char> key_bytes_;
  Growable<uint32_t> key_bounds_;
  Growable<uint32_t> slots_;
};

}  // namespace airlock::json
