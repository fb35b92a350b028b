// Strict JSON by recursive descent, sharing no code with what is fuzzed.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <set>
#include <vector>

#include "reference_text.h"

namespace airlock::fuzz {

struct Value {
  enum class Type { kLiteral, kNumber, kString, kArray, kObject };

  Type type;
  // A string decoded, and a number or a literal as it was written.
  std::string text = {};
  std::vector<std::string> keys = {};
  std::vector<Value> children = {};

  bool operator==(const Value&) const = default;
};

class ReferenceParser {
 public:
  static std::optional<Value> Parse(std::string_view document, size_t max_depth = 256) {
    ReferenceParser parser(document);
    parser.Take("\xEF\xBB\xBF");
    Value value{};
    if (!parser.ReadValue(value, max_depth) || !parser.rest_.empty()) return std::nullopt;
    return value;
  }

 private:
  explicit ReferenceParser(std::string_view document) : rest_(document) {}

  bool Take(std::string_view word) {
    if (!rest_.starts_with(word)) return false;
    rest_.remove_prefix(word.size());
    return true;
  }

  size_t TakeAll(std::string_view characters) {
    const size_t count = std::min(rest_.find_first_not_of(characters), rest_.size());
    rest_.remove_prefix(count);
    return count;
  }
  void SkipBlanks() { TakeAll(" \t\r\n"); }
  bool TakeDigits() { return TakeAll("0123456789") > 0; }

  bool ReadValue(Value& value, size_t depth_left) {
    SkipBlanks();
    const bool is_read = ReadBareValue(value, depth_left);
    SkipBlanks();
    return is_read;
  }

  bool ReadBareValue(Value& value, size_t depth_left) {
    for (const char* word : {"true", "false", "null"}) {
      if (!Take(word)) continue;
      value = {Value::Type::kLiteral, word};
      return true;
    }
    if (Take("[")) return depth_left > 0 && ReadChildren(value = {Value::Type::kArray}, "]", depth_left - 1);
    if (Take("{")) return depth_left > 0 && ReadChildren(value = {Value::Type::kObject}, "}", depth_left - 1);
    value = {rest_.starts_with('"') ? Value::Type::kString : Value::Type::kNumber};
    return value.type == Value::Type::kString ? ReadString(value.text) : ReadNumber(value.text);
  }

  bool ReadChildren(Value& parent, std::string_view closer, size_t depth_left) {
    SkipBlanks();
    if (Take(closer)) return true;
    std::set<std::string> seen;
    do {
      if (parent.type == Value::Type::kObject) {
        SkipBlanks();
        if (!ReadString(parent.keys.emplace_back()) || !seen.insert(parent.keys.back()).second) return false;
        SkipBlanks();
        if (!Take(":")) return false;
      }
      if (!ReadValue(parent.children.emplace_back(), depth_left)) return false;
    } while (Take(","));
    return Take(closer);
  }

  bool ReadNumber(std::string& text) {
    const std::string_view start = rest_;
    Take("-");
    if (!Take("0") && !TakeDigits()) return false;
    if (Take(".") && !TakeDigits()) return false;
    if (Take("e") || Take("E")) {
      if (!Take("+")) Take("-");
      if (!TakeDigits()) return false;
    }
    text = start.substr(0, start.size() - rest_.size());
    return text.size() <= 2048 && std::isfinite(std::strtod(text.c_str(), nullptr));
  }

  std::optional<char32_t> TakeUnit() {
    if (!Take("\\u")) return std::nullopt;
    const std::string digits(rest_.substr(0, 4));
    if (digits.size() < 4 || digits.find_first_not_of("0123456789abcdefABCDEF") != digits.npos) return std::nullopt;
    rest_.remove_prefix(4);
    return std::stoul(digits, nullptr, 16);
  }

  std::optional<char32_t> TakeEscape() {
    if (Take("\\/")) return '/';
    for (size_t index = 0; index < kEscaped.size(); ++index) {
      if (Take(std::string{'\\', kEscapeLetters[index]})) return kEscaped[index];
    }
    const std::optional<char32_t> high = TakeUnit();
    if (!high || !IsSurrogate(*high)) return high;
    const std::optional<char32_t> low = TakeUnit();
    if (*high >= 0xDC00 || !low || *low < 0xDC00 || *low > 0xDFFF) return std::nullopt;
    return 0x10000 + (*high - 0xD800) * 0x400 + (*low - 0xDC00);
  }

  bool ReadString(std::string& text) {
    if (!Take("\"")) return false;
    std::u32string codes;
    while (!Take("\"")) {
      const bool is_escape = rest_.starts_with('\\');
      const std::optional<char32_t> code = is_escape ? TakeEscape() : TakeCharacter(rest_);
      if (!code || (!is_escape && *code < ' ')) return false;
      codes += *code;
    }
    text = ToUtf8(codes);
    return true;
  }

  std::string_view rest_;
};

}  // namespace airlock::fuzz
