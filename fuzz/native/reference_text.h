// UTF-8 and JSON strings the slow and obvious way, sharing no code with what is fuzzed.
#pragma once

#include <cstdio>
#include <optional>
#include <string>
#include <string_view>

namespace airlock::fuzz {

inline std::string ToUtf8(std::u32string_view codes) {
  std::string text;
  for (const char32_t code : codes) {
    const int tail = (code >= 0x80) + (code >= 0x800) + (code >= 0x10000);
    constexpr char32_t kLeads[] = {0, 0xC0, 0xE0, 0xF0};
    text += static_cast<char>(kLeads[tail] | code >> 6 * tail);
    for (int left = tail; left-- > 0;) text += static_cast<char>(0x80 | (code >> 6 * left & 0x3F));
  }
  return text;
}

inline std::u16string ToUtf16(std::u32string_view codes) {
  std::u16string units;
  for (const char32_t code : codes) {
    if (code >= 0x10000) units += static_cast<char16_t>(0xD800 + (code - 0x10000) / 0x400);
    units += static_cast<char16_t>(code >= 0x10000 ? 0xDC00 + code % 0x400 : code);
  }
  return units;
}

constexpr bool IsSurrogate(char32_t code) { return code >= 0xD800 && code <= 0xDFFF; }

// Consumes the first character, if it is spelled the one way that UTF-8 allows.
inline std::optional<char32_t> TakeCharacter(std::string_view& text) {
  if (text.empty()) return std::nullopt;
  const auto lead = static_cast<unsigned char>(text[0]);
  const std::string_view bytes = text.substr(0, 1u + (lead >= 0xC0) + (lead >= 0xE0) + (lead >= 0xF0));
  char32_t code = lead < 0x80 ? lead : lead & 0x7F >> bytes.size();
  for (const char byte : bytes.substr(1)) code = code << 6 | (byte & 0x3F);
  if (code > 0x10FFFF || IsSurrogate(code) || (lead >= 0x80 && ToUtf8({&code, 1}) != bytes)) return std::nullopt;
  text.remove_prefix(bytes.size());
  return code;
}

// Skips every byte that is not UTF-8.
inline std::u32string CharactersOf(std::string_view bytes) {
  std::u32string codes;
  while (!bytes.empty()) {
    const std::optional<char32_t> code = TakeCharacter(bytes);
    code ? codes.push_back(*code) : bytes.remove_prefix(1);
  }
  return codes;
}

inline std::string ValidUtf8(std::string_view bytes) { return ToUtf8(CharactersOf(bytes)); }

inline bool StartsCharacter(std::string_view text, size_t offset) {
  return offset == text.size() || (offset < text.size() && (text[offset] & 0xC0) != 0x80);
}

inline constexpr std::string_view kEscaped = "\"\\\b\f\n\r\t", kEscapeLetters = "\"\\bfnrt";

// As RFC 8785 writes a string.
inline std::string Quote(std::string_view text) {
  std::string quoted = "\"";
  for (const char byte : text) {
    char spelling[7] = {byte};
    if (const size_t index = kEscaped.find(byte); index != kEscaped.npos) {
      std::snprintf(spelling, sizeof spelling, "\\%c", kEscapeLetters[index]);
    } else if (static_cast<unsigned char>(byte) < ' ') {
      std::snprintf(spelling, sizeof spelling, "\\u%04x", static_cast<unsigned char>(byte));
    }
    quoted += spelling;
  }
  return quoted + '"';
}

}  // namespace airlock::fuzz
