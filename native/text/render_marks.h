// One vector pass finds the few bytes of a string that cleaning, redaction and rendering have to look at.
#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

namespace airlock::text {

inline constexpr size_t kBytesPerMarks = 64;
// The length from which an unbroken run of letters, digits, '-' and '_' could be a key.
inline constexpr size_t kLongRun = 16;

// One bit for each byte of a 64-byte block.
struct ByteMarks {
  uint64_t hidden;   // May start an invisible character.
  uint64_t anchors;  // May belong to an identifier or a credential.
  uint64_t escapes;  // Cannot stand in a JSON string.
};

constexpr size_t MarksNeeded(size_t bytes) { return (bytes + kBytesPerMarks - 1) / kBytesPerMarks; }

// Fills MarksNeeded(text.size()) entries and returns their union.
using MarkFunction = ByteMarks (*)(std::string_view text, ByteMarks* marks);
MarkFunction ActiveMarkFunction();
// Fills only `hidden`.
MarkFunction ActiveHiddenMarkFunction();

template <typename Visit>
void ForEachMark(std::span<const ByteMarks> marks, uint64_t ByteMarks::*kind, Visit visit) {
  for (size_t block = 0; block < marks.size(); ++block) {
    for (uint64_t bits = marks[block].*kind; bits != 0; bits &= bits - 1) {
      visit(block * kBytesPerMarks + static_cast<size_t>(std::countr_zero(bits)));
    }
  }
}

}  // namespace airlock::text
