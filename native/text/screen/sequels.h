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

// A second opinion, by another hash and by up to eight letters, on a word that the opening keys let through.
class OpenerTable {
 public:
  // An Opening, the number of a Sequel, and that number inverted. Entries are joined with `|`, after which two
  // different numbers show as a bit that is set in both.
  using Entry = uint32_t;

  // By SetId: where the set opens patterns, and a Sequel for each tree of them that it opens anywhere.
  void Build(const Dictionary& dictionary, const std::vector<Opening>& openings,
             const std::vector<std::vector<Sequel>>& by_set);

  // Takes a HashKey.
  static uint32_t SlotOf(uint64_t hash) { return static_cast<uint32_t>(hash * 0x9E3779B97F4A7C15 >> (64 - kSlotBits)); }
  Entry At(uint32_t slot) const { return entries_[slot]; }
  static Opening OpeningOf(Entry entry) { return static_cast<Opening>(entry); }
  const Sequel& SequelOf(Entry entry) const {
    const uint32_t number = entry >> kNumberShift & kLastNumber;
    return sequels_[(number & entry >> kInverseShift) == 0 ? number : 0];
  }

 private:
  static constexpr uint32_t kSlotBits = 17, kNumberShift = 8, kInverseShift = 20, kLastNumber = 0xFFF;

  std::array<Entry, size_t{1} << kSlotBits> entries_{};
  std::vector<Sequel> sequels_{1};  // The first lets every word through.
  std::deque<Initials> merged_;
};

}  // namespace airlock::text
