#pragma once

#include <string_view>

#include "json/growable.h"

namespace airlock::json {

// The part of the input being parsed: a private copy, small enough for the first-level cache, with bitmaps that one
// vector pass made of it. Zeros follow its end, so the parser needs no bounds checks, and it never reads a caller's
// memory twice.
class Window {
 public:
  static constexpr size_t kCapacity = 16 * 1024;

  struct Bitmaps {
    // Quotes, backslashes, control characters, and the first character that is not whole, valid UTF-8.
    uint64_t string_stops[kCapacity / 64 + 2];
    uint64_t not_whitespace[kCapacity / 64 + 2];
  };

  void Reset();
  // Drops the bytes before `unread` and appends as much of `input` as fits. Returns the rest.
  std::string_view Advance(const char* unread, std::string_view input);

  const char* begin() const { return bytes_ + kPadding; }
  const char* end() const { return begin() + size_; }
  size_t OffsetOf(const char* at) const { return offset_ + static_cast<size_t>(at - begin()); }
  // True of everything since Reset.
  bool is_ascii() const { return is_ascii_; }

  // Both stop at end() or sooner.
  AIRLOCK_INLINE const char* NextStringStop(const char* at) const { return Next(bitmaps_.string_stops, at); }
  AIRLOCK_INLINE const char* NextToken(const char* at) const { return Next(bitmaps_.not_whitespace, at); }

 private:
  AIRLOCK_INLINE const char* Next(const uint64_t* bitmap, const char* at) const {
    const auto index = static_cast<size_t>(at - begin());
    const uint64_t near = LoadWord<uint64_t>(reinterpret_cast<const char*>(bitmap) + index / 8) >> (index % 8);
    if (near != 0) [[likely]]
      return at + std::countr_zero(near);
    size_t word = index / 64 + 1;
    while (bitmap[word] == 0) ++word;
    return begin() + 64 * word + std::countr_zero(bitmap[word]);
  }

  // Padded in front too, because the UTF-8 check looks three bytes back.
  alignas(64) char bytes_[kPadding + kCapacity + 2 * kPadding] = {};
  Bitmaps bitmaps_ = {};
  size_t size_ = 0;
  size_t offset_ = 0;
  bool is_ascii_ = true;
};

}  // namespace airlock::json
