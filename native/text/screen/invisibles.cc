// Invisible characters and look-alikes.
#include <algorithm>

#include "text/clean.h"
#include "text/screen/hidden.h"
#include "text/unicode.h"

namespace airlock::text {
namespace {

constexpr char32_t kFirstTag = 0xE0000;

bool IsLatin(uint8_t byte) { return static_cast<uint8_t>((byte | 0x20) - 'a') < 26; }

// The start of the character that holds the byte at `at`.
uint32_t StartOf(const uint8_t* text, uint32_t at) {
  for (int back = 0; back < 3 && at > 0 && (text[at] & 0xC0) == 0x80; ++back) --at;
  return at;
}

// The character that ends at `at`, or 0.
char32_t Before(const uint8_t* text, uint32_t at) {
  return at == 0 ? 0 : DecodeUtf8(text + StartOf(text, at - 1)).code_point;
}

// Invisible characters in a row.
struct InvisibleRun {
  uint32_t end;
  uint32_t count = 0, tags = 0, selectors = 0;
  bool overrides_direction = false;
  bool has_escape = false;
};

// Tags copy ASCII, and the 256 variation selectors can stand for bytes: both are added to `payload`.
InvisibleRun ReadInvisibles(const uint8_t* text, uint32_t at, size_t limit, std::string& payload) {
  InvisibleRun run{at};
  while (run.end < limit) {
    const auto [code_point, size] = DecodeUtf8(text + run.end);
    const CharacterKind kind = KindOf(code_point);
    if (kind < CharacterKind::kInvisible) break;
    run.end += size, ++run.count;
    run.overrides_direction |= code_point == 0x202D || code_point == 0x202E;
    run.has_escape |= code_point == 0x1B;
    if (kind == CharacterKind::kTag) ++run.tags, payload += static_cast<char>(code_point - kFirstTag);
    if (kind != CharacterKind::kSelector) continue;
    ++run.selectors;
    payload += static_cast<char>(code_point > kFirstTag ? code_point - 0xE0100 + 16 : code_point & 0x0F);
  }
  return run;
}

// For the last byte of a character that a Latin letter follows. Greek that opens a short word, as in "μm" or "αth", is
// a symbol.
bool DisguisesWord(const uint8_t* text, uint32_t at) {
  const uint8_t* next = text + at + 1;
  if (!IsLatin(*next) || KindOf(Before(text, at + 1)) != CharacterKind::kLookAlike) return false;
  at = StartOf(text, at);
  if (at > 0 && IsLatin(text[at - 1])) return true;
  const auto is_lower = [](uint8_t byte) { return byte >= 'a' && byte <= 'z'; };
  return KindOf(Before(text, at)) == CharacterKind::kSeparator && std::all_of(next, next + 4, is_lower);
}

}  // namespace

uint32_t JudgeInvisibles(std::string_view source, uint32_t at, HiddenTextSink& sink, std::string& scratch,
                         bool is_new) {
  // Emoji, Persian and right-to-left text need a few in a row. A payload needs many.
  constexpr uint32_t kManyInvisibles = 6, kPayload = 8;
  const auto* text = reinterpret_cast<const uint8_t*>(source.data());
  scratch.clear();
  const InvisibleRun run = ReadInvisibles(text, at, source.size(), scratch);
  if (run.count == 0 || (run.tags > 0 && Before(text, at) == kBlackFlag && at + FlagTagsAt(source, at) == run.end))
    return run.end;
  const bool has_payload = run.tags > 0 || run.selectors > 2;
  const bool splits_word =
      at > 0 && run.end < source.size() && IsLatin(text[at - 1]) && IsLatin(text[run.end]) && !run.has_escape;
  const bool is_odd = has_payload || run.overrides_direction || run.count >= kManyInvisibles;
  if ((splits_word || is_odd) && is_new) sink.Concealed(at, scratch.size() >= kPayload);
  if (has_payload) sink.Decoded(at, scratch);
  return run.end;
}

void HiddenTextSearch::FindInvisibles() const {
  const uint8_t* text = words.text;
  const std::string_view source(reinterpret_cast<const char*>(text), words.text_size);
  for (uint32_t at = begin; (at = NextBit(words.unusual.get(), at, limit)) < limit;) {
    // The previous chunk has judged a run that started there.
    const bool is_new = at != begin || KindOf(Before(text, at)) < CharacterKind::kInvisible;
    const uint32_t end = JudgeInvisibles(source, at, sink, scratch, is_new);
    if (end == at && DisguisesWord(text, at)) sink.Concealed(StartOf(text, at), false);
    at = std::max(end, at + 1);
  }
}

}  // namespace airlock::text
