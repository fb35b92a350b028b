#pragma once

#include <algorithm>
#include <cstdlib>
#include <new>
#include <string_view>
#include <type_traits>

#include "simd/platform.h"

namespace airlock::json {

// How far past its end every text that the parser hands out may be read.
inline constexpr size_t kPadding = 64;

// Copies in whole registers when the text is short, which most are. Both ends must be padded.
AIRLOCK_INLINE void CopyPadded(char* to, const char* from, size_t size) {
  std::memcpy(to, from, 32);
  if (size <= 32) return;
  std::memcpy(to + 32, from + 32, 32);
  if (size > 64) std::memcpy(to + 64, from + 64, size - 64);
}

// A vector of plain values with room for kPadding more after it. Unlike std::vector it never writes to memory that it
// has not used, and it grows by realloc, which moves a large block without holding two copies.
template <typename Item>
class Growable {
  static_assert(std::is_trivially_copyable_v<Item>);

 public:
  Growable() { Reallocate(kFirstCapacity); }
  Growable(const Growable&) = delete;
  Growable& operator=(const Growable&) = delete;
  ~Growable() { std::free(begin_); }

  Item* begin() const { return begin_; }
  Item* end() const { return end_; }
  size_t size() const { return static_cast<size_t>(end_ - begin_); }
  bool empty() const { return begin_ == end_; }
  Item& operator[](size_t index) const { return begin_[index]; }
  Item& back() const { return end_[-1]; }
  std::string_view view() const { return {begin_, size()}; }

  // Adds items with no value yet, and returns the first.
  AIRLOCK_INLINE Item* Extend(size_t count) {
    if (count > static_cast<size_t>(limit_ - end_)) [[unlikely]]
      Reallocate(std::max(size() + count, 2 * size()));
    Item* const added = end_;
    end_ += count;
    return added;
  }
  AIRLOCK_INLINE void Push(const Item& item) { *Extend(1) = item; }
  void Append(std::string_view text) { text.copy(Extend(text.size()), text.size()); }
  AIRLOCK_INLINE void AppendPadded(const char* from, size_t count) { CopyPadded(Extend(count), from, count); }
  void Pop(size_t count = 1) { end_ -= count; }
  void Truncate(size_t count) { end_ = begin_ + count; }

  // Gives back what one large document needed. A little is kept, since fresh pages cost more than parsing into them.
  void Trim() {
    const size_t capacity = static_cast<size_t>(limit_ - begin_);
    if (capacity > kKeptCapacity && capacity > 4 * size()) [[unlikely]]
      Reallocate(std::max(size(), kFirstCapacity));
  }
  void Reset() {
    Truncate(0);
    Trim();
  }

 private:
  static constexpr size_t kFirstCapacity = 512 / sizeof(Item);
  static constexpr size_t kKeptCapacity = (size_t{8} << 20) / sizeof(Item);

  AIRLOCK_NOINLINE void Reallocate(size_t capacity) {
    const size_t count = size();
    void* const moved = std::realloc(begin_, (capacity + kPadding) * sizeof(Item));
    if (moved == nullptr) throw std::bad_alloc();
    begin_ = static_cast<Item*>(moved);
    end_ = begin_ + count;
    limit_ = begin_ + capacity;
  }

  Item* begin_ = nullptr;
  Item* end_ = nullptr;
  Item* limit_ = nullptr;
};

}  // namespace airlock::json
