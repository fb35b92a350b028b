#pragma once

#include <vector>

#include "text/render_marks.h"

namespace airlock::fuzz {

inline std::vector<text::ByteMarks> MarksOf(std::string_view string) {
  std::vector<text::ByteMarks> marks(text::MarksNeeded(string.size()));
  text::ActiveMarkFunction()(string, marks.data());
  return marks;
}

}  // namespace airlock::fuzz
