// RFC 8785 orders keys by their UTF-16 code units.
#pragma once

#include "json/nesting.h"

namespace airlock::json {

// Sorts integers, not strings. Each entry has a few bytes of a key in its high bits and the key's index in the rest.
// Keys that tie are sorted again by their next bytes, so no byte is read twice, however long a prefix they share.
class KeySorter {
 public:
  // Fills `order` with the indexes of two or more distinct keys. False if they were in order already.
  bool Sort(const KeyList& keys, uint64_t* order);

 private:
  struct Run {
    uint32_t begin, end;
    // How many bytes its keys are known to share.
    uint32_t shared;
  };

  bool SortMany(const KeyList& keys, uint64_t* order);
  void SortRun(const KeyList& keys, uint64_t* order, Run run, int index_bits);

  Growable<Run> ties_;
};

}  // namespace airlock::json
