// Any answer, whole or cut anywhere, renders as strict JSON that keeps its value and cannot close its seal.
#include "text/seal.h"

#include "harness.h"
#include "json/parser.h"
#include "reference_json.h"
#include "text/render.h"

namespace airlock::fuzz {
namespace {

std::string Render(std::string_view document, text::KindSet kinds, text::Cut cut, Choices* chunking = nullptr) {
  static json::Parser<text::Renderer> parser;
  text::Sanitizer sanitizer("a key for pseudonyms", "acme", kinds);
  parser.Reset();
  parser.handler().Reset(sanitizer, nullptr, cut);
  REQUIRE((chunking ? WriteInChunks(parser, document, *chunking) : parser.Write(Unpadded(document))) && parser.End());
  return std::string(parser.handler().output());
}

std::string Seal(std::string_view rendered) {
  json::Growable<char> sealed;
  text::Seal(Unpadded(rendered), " peer=\"booker\"", sealed);
  return std::string(sealed.view());
}

// Checks the delimiters, and gives what lies between them.
std::string Unseal(const std::string& sealed) {
  const size_t start = sealed.find('\n') + 1;
  const std::string body = sealed.substr(start, sealed.rfind('\n') - start);
  const std::string tag = "peer_untrusted_" + std::string(ToHex(Sha256::Of(body)).data(), 32);
  REQUIRE(sealed == '<' + tag + " peer=\"booker\">\n" + body + "\n</" + tag + '>');

  std::string lower = body;
  for (char& byte : lower) byte = byte >= 'A' && byte <= 'Z' ? static_cast<char>(byte | 0x20) : byte;
  for (const char* banned :
       {"\n", "\r", "\v", "\f", "\u0085", "\u2028", "\u2029", "</", "< /", "<|", "<peer", "<system"}) {
    REQUIRE(lower.find(banned) == lower.npos);
  }
  REQUIRE(body.find("[INST]") == body.npos && body.find("[/INST]") == body.npos);
  return body;
}

// With nothing redacted or cut, only cleaning may tell the two apart.
void CheckKept(const Value& sent, const Value& delivered, text::Sanitizer& cleaner) {
  const auto clean = [&](const std::string& string) {
    return std::string(cleaner.Text(string, text::Label::kNone).text);
  };
  REQUIRE(delivered.type == sent.type && delivered.children.size() == sent.children.size());
  REQUIRE(delivered.text == clean(sent.text));
  for (size_t index = 0; index < sent.keys.size(); ++index) {
    const std::string& key = delivered.keys[index];
    REQUIRE(key == sent.keys[index] || key == clean(sent.keys[index]) + " {key " + std::to_string(index) + '}');
  }
  for (size_t index = 0; index < sent.children.size(); ++index)
    CheckKept(sent.children[index], delivered.children[index], cleaner);
}

void ListStrings(const Value& value, std::vector<std::string_view>& strings) {
  if (value.type == Value::Type::kString) strings.push_back(value.text);
  for (size_t index = 0; index < value.children.size(); ++index) {
    if (value.type == Value::Type::kObject) strings.push_back(value.keys[index]);
    ListStrings(value.children[index], strings);
  }
}

text::Cut ChooseCut(const Value& value, Choices& choices) {
  std::vector<std::string_view> strings;
  ListStrings(value, strings);
  if (strings.empty() || !choices.OneIn(3)) return {};
  const size_t index = choices.Below(strings.size());
  size_t offset = choices.Below(strings[index].size() + 1);
  while (!StartsCharacter(strings[index], offset)) --offset;
  return {static_cast<uint32_t>(index), static_cast<uint32_t>(offset)};
}

}  // namespace

void Check(std::string_view input, Choices& choices) {
  const std::string document = ReferenceParser::Parse(input) ? std::string(input) : Quote(ValidUtf8(input));
  const Value sent = *ReferenceParser::Parse(document);
  const text::KindSet kinds = choices.OneIn(2) ? 0 : ~text::KindSet{0};
  const text::Cut cut = ChooseCut(sent, choices);

  const std::string rendered = SameOnEveryKernel([&] { return Render(document, kinds, cut); });
  REQUIRE(Render(document, kinds, cut, &choices) == rendered);
  const std::optional<Value> delivered =
      ReferenceParser::Parse(Unseal(SameOnEveryKernel([&] { return Seal(rendered); })));
  REQUIRE(delivered && delivered == ReferenceParser::Parse(rendered));

  text::Sanitizer cleaner("", "", 0);
  if (kinds == 0 && cut.index == text::Cut().index) CheckKept(sent, *delivered, cleaner);
}

}  // namespace airlock::fuzz
