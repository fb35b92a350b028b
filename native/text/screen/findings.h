// Gathers matches, which come in no strict order, into a bounded list of findings.
#pragma once

#include <vector>

#include "text/screener.h"

namespace airlock::text {

struct Location {
  uint32_t index, offset;
};

class FindingList {
 public:
  void Add(Location location, Code code, bool strong, bool was_decoded);
  // Leaves the list empty.
  std::vector<Finding> Take();

 private:
  struct Entry {
    Finding finding;
    bool was_decoded;
  };

  // Of the entries in plain text, and of those in decoded text.
  struct Summary {
    CodeSet codes = 0;
    uint32_t first_index = ~uint32_t{0}, first_strong_index = ~uint32_t{0};
    size_t latest = 0;
  };

  std::vector<Entry> entries_;
  Summary summaries_[2];
};

}  // namespace airlock::text
