// Removes the characters that a reader cannot see, and nothing else: no text is normalised or folded.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "text/render_marks.h"

namespace airlock::text {

inline constexpr char32_t kBlackFlag = 0x1F3F4;

// The size of the tags at `position` that make a black flag that of England, Scotland or Wales, or 0. No other emoji is
// spelled with tag characters.
size_t FlagTagsAt(std::string_view text, size_t position);

// Bytes that cleaning took out. Of a line break that it respelled, all but the first.
struct Removal {
  uint32_t begin, end;
};

// Returns false, leaving `cleaned` alone, when `text` (valid UTF-8) is clean already.
bool Clean(std::string_view text, std::span<const ByteMarks> marks, std::string& cleaned,
           std::vector<Removal>* removals = nullptr);

}  // namespace airlock::text
