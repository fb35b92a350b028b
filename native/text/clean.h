// Removes the characters that a reader cannot see, and nothing else: no text is normalised or folded.
#pragma once

#include <span>
#include <string>
#include <string_view>

#include "text/render_marks.h"

namespace airlock::text {

// Returns false, leaving `cleaned` alone, when `text` (valid UTF-8) is clean already.
bool Clean(std::string_view text, std::span<const ByteMarks> marks, std::string& cleaned);

}  // namespace airlock::text
