#pragma once

#include <string_view>
#include <vector>

#include "json/failure.h"
#include "text/screener.h"

namespace airlock::json {

// Its path is the first `shared_steps` of the path before it and then `own_steps`, so that a long key above many
// findings is held only once. A key and its value have the same path.
struct LocatedFinding {
  text::Finding finding;
  size_t shared_steps;
  Path own_steps;
};

// Finds the paths of findings in a document that has been parsed, with each key and string given to a Screener.
// Reading it again costs the rare flagged document a little, where keeping paths would cost every document more.
std::vector<LocatedFinding> LocateFindings(std::string_view document, const std::vector<text::Finding>& findings);

}  // namespace airlock::json
