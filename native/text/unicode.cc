#include "text/unicode.h"

#include <algorithm>
#include <iterator>
#include <vector>

namespace airlock::text {
namespace {

// Each run lasts until the next one starts.
struct KindRun {
  char32_t first;
  uint8_t kind;
};

struct Folding {
  char32_t from;
  char16_t first;
  char16_t second;
};

#include "text/unicode_tables.inc"

// Digits stand in for letters ("1gn0r3"), and in many fonts l is I.
uint8_t FoldAscii(char32_t letter) {
  constexpr char kDigits[] = "oi2eas6t89";
  if (letter <= '9') return static_cast<uint8_t>(kDigits[letter - '0']);
  return (letter | 0x20) == 'l' ? uint8_t{'i'} : static_cast<uint8_t>(letter | 0x20);
}

// An alphabet fits in one block of 128, so its letters stay distinct in one byte.
uint8_t FoldLetter(char32_t letter) { return letter < 0x80 ? FoldAscii(letter) : static_cast<uint8_t>(letter | 0x80); }

Character Fold(CharacterKind kind, char32_t first, char32_t second) {
  switch (kind) {
    case CharacterKind::kLetter:
    case CharacterKind::kLookAlike:
      if (second != 0) return {{FoldLetter(first), FoldLetter(second)}, 2, kind};
      return {{FoldLetter(first), 0}, 1, kind};
    case CharacterKind::kSyllable:
      return {{static_cast<uint8_t>(first | 0x80), static_cast<uint8_t>(first >> 7 | 0x80)}, 2, kind};
    default:
      return {{first < 0x80 ? static_cast<uint8_t>(first) : uint8_t{0}, 0}, 0, kind};
  }
}

std::vector<Character> BuildTable() {
  std::vector<Character> table(kTabulatedCharacters);
  for (const KindRun* run = kKindRuns; run->first < kTabulatedCharacters; ++run) {
    const char32_t end = std::min(run[1].first, kTabulatedCharacters);
    for (char32_t at = run->first; at < end; ++at) table[at] = Fold(static_cast<CharacterKind>(run->kind), at, 0);
  }
  for (const Folding& folding : kFoldings) {
    table[folding.from] = Fold(table[folding.from].kind, folding.first, folding.second);
  }
  return table;
}

}  // namespace

const Character* CharacterTable() {
  // Never freed: a worker thread may still be screening while the process exits.
  static const auto* const table = new std::vector<Character>(BuildTable());
  return table->data();
}

Character DescribeUntabulated(char32_t code_point) {
  const KindRun* run = std::end(kKindRuns) - 1;
  while (run->first > code_point) --run;
  return Fold(static_cast<CharacterKind>(run->kind), code_point, 0);
}

}  // namespace airlock::text
