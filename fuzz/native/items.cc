// A fragment's items are laid out as a plain reading of the fragment says, and no other document is laid out at all.
#include "text/items.h"

#include <map>
#include <regex>

#include "harness.h"
#include "json/parser.h"
#include "reference_json.h"

namespace airlock::fuzz {
namespace {

using Lines = std::optional<std::string>;
using Type = Value::Type;

bool HasKeys(const Value& value, const std::vector<std::string>& keys) { return value.keys == keys; }

bool IsListOfStrings(const Value& value) {
  return value.type == Type::kArray &&
         std::ranges::all_of(value.children, [](const Value& item) { return item.type == Type::kString; });
}

bool Matches(const Value& value, Type type, const std::regex& form) {
  return value.type == type && value.text.size() <= 256 && std::regex_match(value.text, form);
}

bool IsOrigin(const Value& origin) {
  static const std::regex field("artifact_refs|facts|requests"), format("text|json"), path(R"([\w.\[\]]+)"),
      count(R"([1-9]\d{0,8})");
  return HasKeys(origin, {"field", "format", "origin", "pieces"}) &&
         Matches(origin.children[0], Type::kString, field) && Matches(origin.children[1], Type::kString, format) &&
         Matches(origin.children[2], Type::kString, path) && Matches(origin.children[3], Type::kNumber, count);
}

Lines Expected(std::string_view document) {
  const std::optional<Value> root = ReferenceParser::Parse(document);
  if (!root || !HasKeys(*root, {"origins", "projection"})) return std::nullopt;
  const Value &origins = root->children[0], &projection = root->children[1];
  if (origins.type != Type::kArray || !std::ranges::all_of(origins.children, IsOrigin) ||
      !HasKeys(projection, {"artifact_refs", "facts", "requests"}) ||
      !std::ranges::all_of(projection.children, IsListOfStrings)) {
    return std::nullopt;
  }

  std::map<std::string, std::vector<Value>> left;
  for (size_t index = 0; index < 3; ++index) left[projection.keys[index]] = projection.children[index].children;
  std::string lines;
  for (const Value& origin : origins.children) {
    const std::string& field = origin.children[0].text;
    std::string text;
    for (size_t pieces = std::stoul(origin.children[3].text); pieces > 0; --pieces) {
      if (left[field].empty()) return std::nullopt;
      text += left[field].front().text;
      left[field].erase(left[field].begin());
    }
    lines += (lines.empty() ? "" : ",\n") + ("{\"origin\":" + Quote(origin.children[2].text)) + ',';
    lines +=
        Quote(field.substr(0, field.size() - 1)) + ':' + (origin.children[1].text == "json" ? text : Quote(text)) + '}';
  }
  const bool is_used_up = std::ranges::all_of(left, [](const auto& entry) { return entry.second.empty(); });
  return is_used_up ? Lines('[' + lines + ']') : std::nullopt;
}

Lines LayOut(std::string_view document, Choices* chunking = nullptr) {
  static json::Parser<text::ItemReader> parser;
  parser.Reset();
  parser.handler().Reset();
  const bool is_written = chunking ? WriteInChunks(parser, document, *chunking) : parser.Write(Unpadded(document));
  return is_written && parser.End() ? Lines(parser.handler().WriteLines()) : std::nullopt;
}

}  // namespace

void Check(std::string_view input, Choices& choices) {
  const Lines lines = SameOnEveryKernel([&] { return LayOut(input); });
  REQUIRE(LayOut(input, &choices) == lines);
  REQUIRE(lines == Expected(input));
}

}  // namespace airlock::fuzz
