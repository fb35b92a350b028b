// Percent signs, backslashes and HTML entities.
#include <algorithm>

#include "json/utf8.h"
#include "text/screen/hidden.h"

namespace airlock::text {
namespace {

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
      char bytes[4] = {static_cast<char>(escape.value)};
      scratch.append(bytes, escape.is_byte ? 1 : json::WriteUtf8(escape.value, bytes));
      copied = at, stop = at + kContext;
    }
    scratch.append(reinterpret_cast<const char*>(text) + copied, at - copied);
    if (text[at] != '\n') scratch += " q";
    sink.Decoded(start, scratch);
    done = at;
  }
}

}  // namespace airlock::text
