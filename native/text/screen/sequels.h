// What must come soon after a word for any pattern that it opens to get further. Most openers are common words that
// nothing of the kind follows, and this tells so without looking them up.
#pragma once

#include <array>
#include <deque>
#include <vector>

#include "text/screen/dictionary.h"

namespace airlock::text {

// Of a set, or of the terms that share a slot. Patterns that must follow punctuation are left out.
struct Sequel {
  const Initials* initials = nullptr;  // Of the second terms. Null when the opener may matter without one.
  uint8_t gap = 0;                     // The widest before a second term, in half words.
  uint8_t opener_length = 0;           // The longest.
};

class Sequels {
 public:
  // `by_set` has an entry for each pattern, or tree of them, that a set opens anywhere.
  void Build(const Dictionary& dictionary, const std::vector<std::vector<Sequel>>& by_set);

  // Takes the slots of the dictionary that a word may be in.
  AIRLOCK_INLINE const Sequel& Of(const std::array<uint32_t, 4>& slots) const {
    uint32_t any = 0, clashes = 0;
    for (const uint32_t slot : slots) any |= ids_[slot];
    for (const uint32_t slot : slots) clashes |= ids_[slot] * (ids_[slot] ^ any);
    return sequels_[clashes == 0 ? any : kUnknown];
  }

 private:
  static constexpr uint16_t kUnknown = 1;

  std::array<uint16_t, Dictionary::kSlots> ids_{};
  std::vector<Sequel> sequels_{kUnknown + 1};
  std::deque<Initials> merged_;
};

}  // namespace airlock::text
