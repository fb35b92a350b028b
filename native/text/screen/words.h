// Text as matching sees it: its folded letters run together, and where each word starts among them. A term is compared
// with the letters alone, which is how spacing, invisible characters and glue all stop mattering.
#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <string_view>

#include "simd/platform.h"

namespace airlock::text {

// Readable zero bytes that must follow a text, and that do follow its letters.
inline constexpr size_t kTextPadding = 192;

// The punctuation between two words: a bit for each ASCII mark, and these.
using Marks = uint64_t;
inline constexpr Marks kLineMark = Marks{1} << 32;
inline constexpr Marks kStopMark = Marks{1} << 33;

constexpr Marks MarkOf(uint8_t byte) {
  if (byte >= '\n' && byte <= '\r') return kLineMark;
  const size_t at = std::string_view(R"(!"#$%&'()*+,-./:;<=>?@[\]^_`{|}~)").find(static_cast<char>(byte));
  return at == std::string_view::npos ? 0 : Marks{1} << at;
}

// The first set bit at or after `from`, or `limit`.
inline uint32_t NextBit(const uint64_t* bits, uint32_t from, uint32_t limit) {
  for (; from < limit; from = (from | 63) + 1) {
    const uint64_t rest = bits[from / 64] >> (from % 64);
    if (rest != 0) return std::min(limit, from + static_cast<uint32_t>(std::countr_zero(rest)));
  }
  return limit;
}

struct Words {
  // Fills in everything below. `text` must outlive the use of it. `breaks` has a bit for each byte, set
  // where a letter is to start a word whatever comes before it.
  void Split(const uint8_t* text, uint32_t size, const uint64_t* breaks = nullptr);

  // The marks before a word, or with `count`, after the last one. Few are ever asked for, so they are found on demand.
  Marks MarksBefore(uint32_t word) {
    if (!MayFollowMarks(word)) return 0;
    return marks[word] != 0 ? marks[word] : (marks[word] = ReadMarks(word));
  }

  // False after a small letter and one space, as most words are. The first word must be two bytes into the text.
  bool MayFollowMarks(uint32_t word) const {
    return static_cast<uint16_t>(LoadWord<uint16_t>(text + sources[word] - 2) - (' ' << 8 | 'a')) >= 26;
  }

  uint32_t LengthOf(uint32_t word) const { return starts[word + 1] - starts[word]; }
  // In half words: a lone letter or a Han character is one.
  uint32_t WeightOf(uint32_t word) const { return LengthOf(word) <= 1u + (letters[starts[word]] >> 7) ? 1 : 2; }

  const uint8_t* text = nullptr;
  uint32_t text_size = 0;
  uint32_t count = 0;
  std::unique_ptr<uint8_t[]> letters;
  std::unique_ptr<uint32_t[]> starts;   // In `letters`. One more than `count`, to end the last word.
  std::unique_ptr<uint32_t[]> sources;  // In `text`. Likewise.

  // A bit for each byte of the text, at places that deserve a closer look.
  std::unique_ptr<uint64_t[]> escapes;  // % & and backslash.
  std::unique_ptr<uint64_t[]> runs;     // Somewhere in what may be base64 or hex.
  std::unique_ptr<uint64_t[]> unusual;  // An invisible character, or the last byte of any other before a Latin letter.

  std::unique_ptr<uint8_t[]> folded, traits;  // Scratch for the kernels.

 private:
  Marks ReadMarks(uint32_t word) const;

  std::unique_ptr<Marks[]> marks;
  size_t capacity = 0;
};

}  // namespace airlock::text
