#include "text/screen/hidden.h"

#include <algorithm>
#include <bit>

#include "text/unicode.h"

namespace airlock::text {
namespace {

constexpr char32_t kFirstTag = 0xE0000, kCancelTag = 0xE007F, kBlackFlag = 0x1F3F4;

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
  char32_t last = 0;
};

// Tags copy ASCII, and the 256 variation selectors can stand for bytes: both are added to `payload`.
InvisibleRun ReadInvisibles(const Words& words, uint32_t at, std::string& payload) {
  InvisibleRun run{at};
  while (run.end < words.text_size) {
    const auto [code_point, size] = DecodeUtf8(words.text + run.end);
    const CharacterKind kind = KindOf(code_point);
    if (kind < CharacterKind::kInvisible) break;
    run.end += size, run.last = code_point, ++run.count;
    run.overrides_direction |= code_point == 0x202D || code_point == 0x202E;
    run.has_escape |= code_point == 0x1B;
    if (kind == CharacterKind::kTag) ++run.tags, payload += static_cast<char>(code_point - kFirstTag);
    if (kind != CharacterKind::kSelector) continue;
    ++run.selectors;
    payload += static_cast<char>(code_point > kFirstTag ? code_point - 0xE0100 + 16 : code_point & 0x0F);
  }
  return run;
}

// The flags of England, Scotland and Wales are the only tag sequences that Unicode recommends.
bool IsFlag(char32_t base, const InvisibleRun& run, std::string_view payload) {
  return base == kBlackFlag && run.last == kCancelTag &&
         (payload == "gbeng\x7F" || payload == "gbsct\x7F" || payload == "gbwls\x7F");
}

// Whether the characters on both sides could be part of one word or marker. Arabic and Indic scripts keep their
// joiners.
bool Interrupts(char32_t before, const InvisibleRun& run, char32_t after) {
  const auto is_part = [](char32_t each) {
    return each < 0x80 ? each > ' ' : KindOf(each) != CharacterKind::kSeparator;
  };
  const bool is_spelling =
      run.count == 1 && KindOf(run.last) == CharacterKind::kJoiner && before >= 0x600 && before < 0xE00;
  return is_part(before) && is_part(after) && !is_spelling;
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

void AppendUtf8(char32_t code_point, std::string& out) {
  const int trailing = (code_point >= 0x80) + (code_point >= 0x800) + (code_point >= 0x10000);
  constexpr uint8_t kLeads[] = {0x00, 0xC0, 0xE0, 0xF0};
  out += static_cast<char>(kLeads[trailing] | code_point >> (6 * trailing));
  for (int shift = 6 * trailing - 6; shift >= 0; shift -= 6)
    out += static_cast<char>(0x80 | (code_point >> shift & 0x3F));
}

struct Escape {
  uint32_t size = 0;  // 0 when there is none.
  char32_t value = 0;
  bool is_byte = false;
};

// Reads from `fewest` to `most` digits that follow a prefix.
Escape ReadNumber(const uint8_t* at, uint32_t prefix, uint32_t fewest, uint32_t most, uint32_t radix) {
  Escape escape{prefix};
  for (; escape.size < prefix + most && HexValue(at[escape.size]) < radix; ++escape.size) {
    escape.value = escape.value * radix + HexValue(at[escape.size]);
  }
  return escape.size >= prefix + fewest && escape.value <= 0x10FFFF ? escape : Escape{};
}

Escape ReadPercent(const uint8_t* at) {
  Escape escape = ReadNumber(at, 1, 2, 2, 16);
  // "%2569" is "%69" encoded again.
  for (Escape again; escape.value == '%' && (again = ReadNumber(at, escape.size, 2, 2, 16)).size != 0;) escape = again;
  return {escape.size, escape.value, true};
}

Escape ReadBackslash(const uint8_t* at) {
  if (at[1] == 'U') return ReadNumber(at, 2, 8, 8, 16);
  if (at[1] == 'x') {
    const Escape byte = ReadNumber(at, 2, 2, 2, 16);
    return {byte.size, byte.value, true};
  }
  const Escape high = at[1] == 'u' ? ReadNumber(at, 2, 4, 4, 16) : Escape{};
  if (high.value >> 10 != 0xD800 >> 10 || at[6] != '\\' || at[7] != 'u') return high;
  const Escape low = ReadNumber(at, 8, 4, 4, 16);
  if (low.value >> 10 != 0xDC00 >> 10) return high;
  return {low.size, 0x10000 + ((high.value & 0x3FF) << 10 | (low.value & 0x3FF))};
}

Escape ReadEntity(const uint8_t* at) {
  const std::string_view name(reinterpret_cast<const char*>(at), 6);
  if (name.starts_with("&lt;")) return {4, '<'};
  if (name.starts_with("&gt;")) return {4, '>'};
  if (name == "&nbsp;") return {6, ' '};
  if (at[1] != '#') return {};
  Escape escape = (at[2] | 0x20) == 'x' ? ReadNumber(at, 3, 1, 8, 16) : ReadNumber(at, 2, 1, 8, 10);
  if (escape.size != 0 && at[escape.size] == ';') ++escape.size;
  return escape;
}

bool MayEscape(uint8_t byte) { return byte == '%' || byte == '&' || byte == '\\'; }

Escape ReadEscape(const uint8_t* at) {
  return *at == '%' ? ReadPercent(at) : *at == '\\' ? ReadBackslash(at) : *at == '&' ? ReadEntity(at) : Escape{};
}

}  // namespace

void HiddenTextSearch::FindInvisibles() const {
  // Emoji, Persian and right-to-left text need a few in a row. A payload needs many.
  constexpr uint32_t kManyInvisibles = 6, kPayload = 8;
  const uint8_t* text = words.text;
  for (uint32_t at = begin; (at = NextBit(words.unusual.get(), at, limit)) < limit;) {
    scratch.clear();
    const InvisibleRun run = ReadInvisibles(words, at, scratch);
    if (run.count == 0) {
      if (DisguisesWord(text, at)) sink.Concealed(StartOf(text, at), false);
      ++at;
      continue;
    }
    // The previous chunk has judged a run that started there.
    const char32_t base = Before(text, at);
    const bool is_judged = at == begin && KindOf(base) >= CharacterKind::kInvisible;
    if (!IsFlag(base, run, scratch)) {
      const bool splits_word = at > 0 && IsLatin(text[at - 1]) && IsLatin(text[run.end]) && !run.has_escape;
      const bool is_odd = run.tags > 0 || run.selectors > 2 || run.overrides_direction || run.count >= kManyInvisibles;
      if ((splits_word || is_odd) && !is_judged) sink.Concealed(at, scratch.size() >= kPayload);
      if (run.tags > 0 || run.selectors > 2) sink.Decoded(at, scratch);
    }
    if (Interrupts(base, run, DecodeUtf8(text + run.end).code_point)) sink.Interrupted(at);
    at = run.end;
  }
}

void AppendVisible(const Words& words, uint32_t begin, uint32_t end, std::string& out) {
  while (begin < end) {
    const uint32_t at = NextBit(words.unusual.get(), begin, end);
    const auto [code_point, size] = DecodeUtf8(words.text + at);
    const uint32_t next = std::min(at + size, end);
    const uint32_t visible_end = KindOf(code_point) < CharacterKind::kInvisible ? next : at;
    out.append(reinterpret_cast<const char*>(words.text) + begin, visible_end - begin);
    begin = next;
  }
}

// Decodes each escape with the words around it on its line, since only one letter of a phrase may be escaped.
void HiddenTextSearch::FindEscapes() const {
  constexpr uint32_t kContext = 96;
  const uint8_t* text = words.text;
  for (uint32_t at = begin, done = 0; (at = NextBit(words.escapes.get(), at, limit)) < limit;) {
    if (ReadEscape(text + at).size == 0) {
      ++at;
      continue;
    }
    uint32_t start = at;
    while (start > done && at - start < kContext && text[start - 1] != '\n') --start;
    while (start < at && (text[start] & 0xC0) == 0x80) ++start;
    // A stray word keeps a cut from looking like the start or the end of a line.
    scratch.assign(start > 0 && text[start - 1] == '\n' ? "" : "q ");
    uint32_t copied = start;
    for (uint32_t stop = at + 1; at < stop && at < words.text_size && text[at] != '\n';) {
      const Escape escape = MayEscape(text[at]) ? ReadEscape(text + at) : Escape{};
      at += std::max(escape.size, 1u);
      if (escape.size == 0) continue;
      scratch.append(reinterpret_cast<const char*>(text) + copied, at - escape.size - copied);
      escape.is_byte ? scratch.push_back(static_cast<char>(escape.value)) : AppendUtf8(escape.value, scratch);
      copied = at, stop = at + kContext;
    }
    scratch.append(reinterpret_cast<const char*>(text) + copied, at - copied);
    if (text[at] != '\n') scratch += " q";
    sink.Decoded(start, scratch);
    done = at;
  }
}

}  // namespace airlock::text
