// ASCII classes and bounds-free reading for the recognisers. Unlike <cctype>, none of it depends on the locale.
#pragma once

#include <cstddef>
#include <string_view>

namespace airlock::text::chars {

constexpr bool IsDigit(char c) { return c >= '0' && c <= '9'; }
constexpr bool IsUpper(char c) { return c >= 'A' && c <= 'Z'; }
constexpr bool IsLower(char c) { return c >= 'a' && c <= 'z'; }
constexpr char ToLower(char c) { return IsUpper(c) ? static_cast<char>(c | 0x20) : c; }
constexpr bool IsLetter(char c) { return IsLower(static_cast<char>(c | 0x20)); }
constexpr bool IsAlnum(char c) { return IsLetter(c) || IsDigit(c); }
constexpr bool IsTokenChar(char c) { return IsAlnum(c) || c == '_' || c == '-'; }
constexpr bool IsBlank(char c) { return c == ' ' || c == '\t' || c == '\n' || c == '\r'; }
constexpr bool IsOneOf(char c, std::string_view set) {
  for (const char member : set) {
    if (c == member) return true;
  }
  return false;
}

// NUL outside the text. A position that went below zero wraps around, and so is outside too.
constexpr char At(std::string_view text, size_t position) { return position < text.size() ? text[position] : '\0'; }

constexpr bool HasAt(std::string_view text, size_t position, std::string_view part) {
  return position <= text.size() && text.substr(position).starts_with(part);
}

constexpr bool HasAtIgnoringCase(std::string_view text, size_t position, std::string_view lowercase) {
  if (position > text.size()) return false;
  for (const char c : lowercase) {
    if (ToLower(At(text, position++)) != c) return false;
  }
  return true;
}

template <typename Predicate>
constexpr size_t SkipForward(std::string_view text, size_t position, Predicate matches) {
  while (position < text.size() && matches(text[position])) ++position;
  return position;
}

template <typename Predicate>
constexpr size_t SkipBack(std::string_view text, size_t position, Predicate matches) {
  while (position > 0 && matches(text[position - 1])) --position;
  return position;
}

// Text often quotes JSON or a log line, where the "n" of "\n" is not part of the word that follows it.
constexpr bool IsEscapeLetter(std::string_view text, size_t position) {
  return At(text, position - 1) == '\\' && IsOneOf(At(text, position), "nrt");
}

constexpr bool StartsWord(std::string_view text, size_t position) {
  return !IsAlnum(At(text, position - 1)) || IsEscapeLetter(text, position - 1);
}

}  // namespace airlock::text::chars
