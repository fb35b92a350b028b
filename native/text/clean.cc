#include "text/clean.h"

#include "text/redact_chars.h"
#include "text/unicode.h"

namespace airlock::text {
namespace {

DecodedCharacter CharacterAt(std::string_view text, size_t position) {
  return position < text.size() ? DecodeUtf8(reinterpret_cast<const uint8_t*>(text.data()) + position)
                                : DecodedCharacter{};
}

char32_t CodeBefore(std::string_view text, size_t position) {
  if (position == 0) return ' ';
  const size_t tail = chars::SkipBack(text, position, [](char c) { return (c & 0xC0) == 0x80; });
  return CharacterAt(text, tail - 1).code_point;
}

constexpr bool In(char32_t code, char32_t first, char32_t last) { return code >= first && code <= last; }

constexpr bool IsUnusualLineBreak(char32_t c) { return c == '\v' || c == '\f' || c == 0x85 || In(c, 0x2028, 0x2029); }

bool IsInvisible(char32_t code) { return KindOf(code) >= CharacterKind::kInvisible; }

constexpr bool IsPictograph(char32_t c) {
  return c == 0xA9 || c == 0xAE || c == 0x203C || c == 0x2049 || In(c, 0x2100, 0x2BFF) || c == 0x3030 || c == 0x303D ||
         In(c, 0x3297, 0x3299) || In(c, 0x1F000, 0x1FAFF);
}
constexpr bool IsRightToLeft(char32_t c) {
  return In(c, 0x590, 0x8FF) || In(c, 0xFB1D, 0xFDFF) || In(c, 0xFE70, 0xFEFC);
}
constexpr bool IsMongolian(char32_t c) { return In(c, 0x1820, 0x18AA); }
constexpr bool IsHan(char32_t c) { return In(c, 0x3400, 0x9FFF) || In(c, 0xF900, 0xFAFF) || In(c, 0x20000, 0x3FFFF); }
// Thai, Lao, Tibetan, Myanmar and Khmer mark the end of a word with a zero-width space.
constexpr bool HasNoSpaces(char32_t c) { return In(c, 0xE00, 0x109F) || In(c, 0x1780, 0x17FF); }
constexpr bool UsesJoiners(char32_t c) {
  return IsRightToLeft(c) || In(c, 0x900, 0xDFF) || HasNoSpaces(c) || IsMongolian(c);
}

// Whether an invisible character is part of how its neighbour is spelled. Each needs a visible one before it, so
// that none can be stacked to carry a message.
bool IsSpelling(char32_t code, char32_t before, char32_t after) {
  if (code == 0x200D && (IsPictograph(before) || before == 0xFE0F) && IsPictograph(after)) return true;
  if (IsInvisible(before)) return false;
  if (code == 0x200C || code == 0x200D) return UsesJoiners(before);
  if (code == 0x200B) return HasNoSpaces(before) && HasNoSpaces(after);
  if (code == 0x200E || code == 0x200F || code == 0x61C) {
    return IsRightToLeft(before) || IsRightToLeft(after);
  }
  if (code == 0xFE0E || code == 0xFE0F) {
    return IsPictograph(before) || (after == 0x20E3 && (In(before, '0', '9') || before == '#' || before == '*'));
  }
  if (In(code, 0xFE00, 0xFE02) || In(code, 0xE0100, 0xE011F)) return IsHan(before);
  return In(code, 0x180B, 0x180F) && IsMongolian(before);
}

}  // namespace

size_t FlagTagsAt(std::string_view text, size_t position) {
  for (const std::string_view region : {"gbeng\x7F", "gbsct\x7F", "gbwls\x7F"}) {
    size_t end = position;
    for (const char letter : region) {
      if (CharacterAt(text, end).code_point != 0xE0000u + static_cast<char32_t>(letter)) break;
      end += 4;
    }
    if (end - position == 4 * region.size()) return end - position;
  }
  return 0;
}

bool Clean(std::string_view text, std::span<const ByteMarks> marks, std::string& cleaned,
           std::vector<Removal>* removals) {
  size_t copied = 0;
  size_t kept_until = 0;
  ForEachMark(marks, &ByteMarks::hidden, [&](size_t position) {
    const auto [code, size] = CharacterAt(text, position);
    const bool breaks_line = IsUnusualLineBreak(code);
    if (!breaks_line && (!IsInvisible(code) || position < kept_until)) return;
    const bool follows_removed = copied != 0 && position == copied;
    if (!breaks_line && code > 0xFF && !follows_removed) {
      const char32_t before = CodeBefore(text, position);
      if (before == kBlackFlag) kept_until = position + FlagTagsAt(text, position);
      if (position < kept_until) return;
      // An invisible neighbour is about to go, so it cannot be a reason for this one to stay.
      const char32_t after = CharacterAt(text, position + size).code_point;
      if (IsSpelling(code, before, IsInvisible(after) ? ' ' : after)) return;
    }
    if (copied == 0) cleaned.clear();
    cleaned.append(text.substr(copied, position - copied));
    if (breaks_line) cleaned.push_back('\n');
    copied = position + size;
    if (removals != nullptr)
      removals->push_back({static_cast<uint32_t>(position + breaks_line), static_cast<uint32_t>(copied)});
  });
  if (copied == 0) return false;
  cleaned.append(text.substr(copied));
  return true;
}

}  // namespace airlock::text
