// Cleaning keeps every visible character, leaves no room for a hidden message, and is done after one pass.
#include "text/clean.h"

#include "harness.h"
#include "marks.h"
#include "reference_text.h"
#include "text/unicode.h"

namespace airlock::fuzz {
namespace {

std::string CleanAt(std::string_view string, const std::vector<text::ByteMarks>& marks) {
  std::string cleaned;
  return text::Clean(Unpadded(string), marks, cleaned) ? cleaned : std::string(string);
}

std::string Clean(std::string_view string) { return CleanAt(string, MarksOf(Unpadded(string))); }

// Looks at every character, where the vector pass picks out a few.
std::string CleanSlowly(std::string_view string) {
  std::vector<text::ByteMarks> marks(text::MarksNeeded(string.size()));
  for (size_t at = 0; at < string.size(); ++at)
    marks[at / 64].hidden |= uint64_t{StartsCharacter(string, at)} << at % 64;
  return CleanAt(string, marks);
}

bool IsRareLineBreak(char32_t code) {
  return std::u32string_view(U"\v\f\x85\u2028\u2029").find(code) != std::u32string_view::npos;
}
bool IsInvisible(char32_t code) { return text::KindOf(code) >= text::CharacterKind::kInvisible; }

std::u32string Visible(std::u32string codes) {
  std::replace_if(codes.begin(), codes.end(), IsRareLineBreak, U'\n');
  std::erase_if(codes, IsInvisible);
  return codes;
}

void CheckWhatIsLeft(std::u32string codes) {
  for (const std::u32string_view region : {U"gbeng\x7F", U"gbsct\x7F", U"gbwls\x7F"}) {
    std::u32string flag = U"\U0001F3F4";
    for (const char32_t letter : region) flag += 0xE0000 + letter;
    for (size_t at; (at = codes.find(flag)) != codes.npos;) codes.erase(at + 1, region.size());
  }
  char32_t before = ' ';
  for (const char32_t code : codes) {
    const bool is_control = code < ' ' || (code >= 0x7F && code < 0xA0);
    const bool reorders = (code >= 0x202A && code <= 0x202E) || (code >= 0x2066 && code <= 0x2069);
    REQUIRE(!is_control || code == '\t' || code == '\n' || code == '\r');
    REQUIRE(!IsRareLineBreak(code) && !reorders && text::KindOf(code) != text::CharacterKind::kTag);
    // Only an emoji is spelled with two in a row.
    REQUIRE(!IsInvisible(code) || !IsInvisible(before) || (before == 0xFE0F && code == 0x200D));
    before = code;
  }
}

}  // namespace

void Check(std::string_view input, Choices& choices) {
  // The spaces move the text across the vector pass's blocks.
  const std::string string = std::string(choices.Below(64), ' ') + ValidUtf8(input);
  const std::string cleaned = SameOnEveryKernel([&] { return Clean(string); });
  REQUIRE(cleaned == CleanSlowly(string));
  REQUIRE(cleaned == ValidUtf8(cleaned));
  REQUIRE(Visible(CharactersOf(cleaned)) == Visible(CharactersOf(string)));
  CheckWhatIsLeft(CharactersOf(cleaned));
  REQUIRE(Clean(cleaned) == cleaned);
}

}  // namespace airlock::fuzz
