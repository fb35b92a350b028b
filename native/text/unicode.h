// What screening and cleaning need to know of a character. The data comes from scripts/unicode-tables.ts.
#pragma once

#include <cstddef>
#include <cstdint>

namespace airlock::text {

enum class CharacterKind : uint8_t {
  kSeparator,  // Spaces, punctuation, symbols, emoji, and what Unicode has not assigned.
  kLetter,     // Letters and digits, and the vowel signs of Indic scripts.
  kLookAlike,  // A letter of another script that passes for a Latin one.
  kSyllable,   // Han, kana and Hangul, where a word may start at any character.
  kMark,       // An accent that combines with the character before it.
  kInvisible,  // Controls but white space; default-ignorable characters but the four kinds below.
  kJoiner,     // U+200C and U+200D, which Persian, Indic scripts and emoji need.
  kBidi,       // Direction marks, embeddings, overrides and isolates.
  kSelector,   // Variation selectors.
  kTag,        // U+E0000 to U+E007F, an invisible copy of ASCII.
};

// A character as matching sees it: without case, accent, width or font, in at most two bytes.
// A separator has length 0, and in bytes[0] the ASCII punctuation that it stands for, if any.
struct Character {
  uint8_t bytes[2];
  uint8_t length;
  CharacterKind kind;
};

inline constexpr char32_t kTabulatedCharacters = 0x20000;

// The first kTabulatedCharacters, built on first use. Hot loops keep the pointer.
const Character* CharacterTable();
Character DescribeUntabulated(char32_t code_point);

inline Character Describe(char32_t code_point, const Character* table = CharacterTable()) {
  return code_point < kTabulatedCharacters ? table[code_point] : DescribeUntabulated(code_point);
}

inline CharacterKind KindOf(char32_t code_point) { return Describe(code_point).kind; }

struct DecodedCharacter {
  char32_t code_point;
  uint32_t size;
};

// Reads as many bytes as the first announces, and checks none of them. A stray continuation byte gives U+FFFD.
inline DecodedCharacter DecodeUtf8(const uint8_t* at) {
  const char32_t lead = at[0];
  if (lead < 0x80) return {lead, 1};
  if (lead < 0xC0) return {0xFFFD, 1};
  const char32_t second = at[1] & 0x3Fu;
  if (lead < 0xE0) return {(lead & 0x1F) << 6 | second, 2};
  const char32_t third = at[2] & 0x3Fu;
  if (lead < 0xF0) return {(lead & 0x0F) << 12 | second << 6 | third, 3};
  return {(lead & 0x07) << 18 | second << 12 | third << 6 | (at[3] & 0x3Fu), 4};
}

}  // namespace airlock::text
