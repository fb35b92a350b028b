// The canonical writer agrees with a plain reading of RFC 8785, and its output is a fixed point.
#include <charconv>
#include <map>

#include "harness.h"
#include "json/canonical_writer.h"
#include "json/parser.h"
#include "reference_json.h"

namespace airlock::fuzz {
namespace {

using json::BigIntegers;
using Output = std::optional<std::string>;

// The value is 0.digits times ten to the power of `point`.
struct Decimal {
  std::string digits;
  int point;

  std::string AsInteger() const { return digits + std::string(static_cast<size_t>(point) - digits.size(), '0'); }
};

Decimal ShortestDecimal(double magnitude) {
  char buffer[32];
  std::string text(buffer, std::to_chars(buffer, std::end(buffer), magnitude, std::chars_format::scientific).ptr);
  std::erase(text, '.');
  const size_t e = text.find('e');
  return {text.substr(0, e), std::stoi(text.substr(e + 1)) + 1};
}

// ECMAScript's Number::toString.
std::string Spell(const Decimal& decimal) {
  auto [digits, point] = decimal;
  if (point > 21 || point <= -6) {
    if (digits.size() > 1) digits.insert(1, ".");
    return digits + (point > 0 ? "e+" : "e") + std::to_string(point - 1);
  }
  if (point <= 0) return "0." + std::string(static_cast<size_t>(-point), '0') + digits;
  return static_cast<size_t>(point) < digits.size() ? digits.insert(static_cast<size_t>(point), ".")
                                                    : decimal.AsInteger();
}

Output ExpectedNumber(const std::string& text, BigIntegers rule) {
  const double number = std::strtod(text.c_str(), nullptr);
  if (number == 0) return "0";
  const std::string sign = number < 0 ? "-" : "";
  const Decimal decimal = ShortestDecimal(std::abs(number));
  const bool is_changed_integer = text.find_first_of(".eE") == text.npos && sign + decimal.AsInteger() != text;
  if (!is_changed_integer || rule == BigIntegers::kRound) return sign + Spell(decimal);
  return rule == BigIntegers::kKeep ? Output(text) : std::nullopt;
}

Output Expected(const Value& value, BigIntegers rule) {
  if (value.type == Value::Type::kLiteral) return value.text;
  if (value.type == Value::Type::kNumber) return ExpectedNumber(value.text, rule);
  if (value.type == Value::Type::kString) return Quote(value.text);
  const bool is_object = value.type == Value::Type::kObject;
  // An array's elements all have the empty key, which keeps them in order.
  std::multimap<std::u16string, std::string> members;
  for (size_t index = 0; index < value.children.size(); ++index) {
    const Output child = Expected(value.children[index], rule);
    if (!child) return std::nullopt;
    const std::string key = is_object ? value.keys[index] : "";
    members.emplace(ToUtf16(CharactersOf(key)), is_object ? Quote(key) + ':' + *child : *child);
  }
  std::string joined;
  for (const auto& member : members) joined += (joined.empty() ? "" : ",") + member.second;
  return is_object ? '{' + joined + '}' : '[' + joined + ']';
}

Output Canonicalize(std::string_view document, BigIntegers rule, Choices* chunking = nullptr) {
  static json::Parser<json::CanonicalWriter> parser;
  json::CanonicalWriter& writer = parser.handler();
  parser.Reset();
  writer.Reset(rule);
  const bool is_written = chunking ? WriteInChunks(parser, document, *chunking) : parser.Write(Unpadded(document));
  if (!is_written || !parser.End()) return std::nullopt;

  json::CanonicalReader reader(writer);
  std::vector<char> piece(chunking ? 1 + chunking->Below(100) : writer.size());
  std::string output;
  while (const size_t size = reader.Read(piece.data(), piece.size())) output.append(piece.data(), size);
  REQUIRE(output.size() == writer.size());
  // `inspect` gives the exact bytes' digest for both on this word alone.
  REQUIRE(!writer.is_verbatim() || output == document);
  return output;
}

}  // namespace

void Check(std::string_view input, Choices& choices) {
  std::string document(input);
  // A large object is sorted by notes instead of in place, and this one also crosses the parser's window.
  if (choices.OneIn(16)) {
    const std::string filler(json::Window::kCapacity - choices.Below(input.size() + 1) % 4096, 'x');
    document = "{\"z\":\"" + filler + "\",\"m\":" + document + ",\"a\":0}";
  }
  const auto rule = static_cast<BigIntegers>(choices.Below(3));
  const Output output = SameOnEveryKernel([&] { return Canonicalize(document, rule); });
  REQUIRE(Canonicalize(document, rule, &choices) == output);

  const std::optional<Value> value = ReferenceParser::Parse(document);
  REQUIRE(output == (value ? Expected(*value, rule) : std::nullopt));
  REQUIRE(!output || Canonicalize(*output, rule) == output);
}

}  // namespace airlock::fuzz
