// What must come soon after a word for any pattern that it opens to get further. Most openers are common words that
// nothing of the kind follows, and this tells so without looking them up.
#pragma once

#include <array>
#include <compare>
#include <deque>
#include <vector>

#include "text/screen/dictionary.h"

namespace airlock::text {

inline constexpr Marks kAnyMarks = ~Marks{0};

// Of a pattern's first step, or of the terms that share a slot. The default lets every word through.
struct Sequel {
  Marks alone_after = kAnyMarks;       // After one of these, the opener matters whatever follows.
  Marks opens_after = 0;               // After one of these, if a second term does.
  const Initials* initials = nullptr;  // Of the second terms.
  uint8_t gap = 0;                     // The widest before a second term, in half words.
  uint8_t opener_length = 0;           // The longest.

  auto operator<=>(const Sequel&) const = default;
};

// By SetId, a Sequel for each pattern that the set opens: first those that open anywhere, then those after punctuation.
using SequelsBySet = std::array<std::vector<std::vector<Sequel>>, 2>;

// A second opinion, by another hash and by up to eight letters, on a word that the opening keys let through.
class OpenerTable {
 public:
  // An Opening, and the numbers of two Sequels: for patterns that open anywhere, and for those after punctuation.
  using Entry = uint32_t;

  // `openings` tells, by SetId, where each set opens patterns.
  void Build(const Dictionary& dictionary, const std::vector<Opening>& openings, const SequelsBySet& sequels);

  // Takes a HashKey.
  static uint32_t SlotOf(uint64_t hash) { return static_cast<uint32_t>(hash * 0x9E3779B97F4A7C15 >> (64 - kSlotBits)); }
  Entry At(uint32_t slot) const { return entries_[slot]; }
  static Opening OpeningOf(Entry entry) { return static_cast<Opening>(entry); }
  const Sequel& SequelOf(Entry entry, bool after_marks) const {
    return sequels_[entry >> ShiftOf(after_marks) & kLastNumber];
  }

 private:
  static constexpr uint32_t kSlotBits = 17, kLastNumber = 0xFFF;

  static constexpr uint32_t ShiftOf(bool after_marks) { return after_marks ? 20 : 8; }
  void AddSequels(const Dictionary& dictionary, const std::vector<std::vector<Sequel>>& by_set, bool after_marks);

  std::array<Entry, size_t{1} << kSlotBits> entries_{};
  std::vector<Sequel> sequels_{1};  // The first lets every word through.
  std::deque<Initials> merged_;
};

}  // namespace airlock::text
