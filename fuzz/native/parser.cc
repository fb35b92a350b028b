// The parser accepts what the reference does and reports the same events, on every kernel and however it is fed.
#include "json/parser.h"

#include "harness.h"
#include "json/utf16.h"
#include "reference_json.h"

namespace airlock::fuzz {
namespace {

std::string Event(char kind, std::string_view text) {
  return kind + std::to_string(text.size()).append(":").append(text);
}

struct Recorder : json::Handler {
  void BeginObject() { events += '{'; }
  void EndObject() { events += '}'; }
  void BeginArray() { events += '['; }
  void EndArray() { events += ']'; }
  void Key(std::string_view text) { Record('k', text); }
  void String(std::string_view text) { Record('s', text); }
  void Literal(std::string_view text) { Record('w', text); }
  json::Problem Number(const json::NumberToken& number) {
    Record('w', number.text);
    return json::Problem::kNone;
  }

  void Record(char kind, std::string_view text) {
    // Handlers are promised that they may read this far.
    last_padding_byte = text.data()[text.size() + json::kPadding - 1];
    events += Event(kind, text);
  }

  std::string events;
  volatile char last_padding_byte = 0;
};

std::string EventsOf(const Value& value) {
  if (value.type < Value::Type::kArray) return Event(value.type == Value::Type::kString ? 's' : 'w', value.text);
  const bool is_object = value.type == Value::Type::kObject;
  std::string events = is_object ? "{" : "[";
  for (size_t index = 0; index < value.children.size(); ++index) {
    if (is_object) events += Event('k', value.keys[index]);
    events += EventsOf(value.children[index]);
  }
  return events + (is_object ? '}' : ']');
}

struct Outcome {
  std::string events;
  json::Problem problem;
  size_t offset;
  std::string path;

  bool operator==(const Outcome&) const = default;
};

// One parser serves every input, as in the addon, so whatever a document leaves behind meets the next.
Outcome Read(std::string_view document, json::Limits limits, Choices* chunking = nullptr) {
  static json::Parser<Recorder> parser;
  parser.Reset(limits);
  parser.handler().events.clear();
  const bool is_written = chunking ? WriteInChunks(parser, document, *chunking) : parser.Write(Unpadded(document));
  const bool is_accepted = is_written && parser.End();
  REQUIRE(is_accepted || (!parser.Write("0") && !parser.End()));
  const json::Failure failure = parser.TakeFailure();
  REQUIRE(is_accepted == (failure.problem == json::Problem::kNone) && failure.offset <= document.size());
  std::string path;
  for (const json::PathStep& step : failure.path) path += std::to_string(step.position) + Event('k', step.key);
  return {parser.handler().events, failure.problem, failure.offset, path};
}

void CheckTranscoding(std::string_view input) {
  const std::u32string codes = CharactersOf(input);
  const std::string text = ToUtf8(codes);
  static json::Growable<char16_t> units;
  static json::Growable<char> bytes;
  const std::u16string decoded = SameOnEveryKernel([&] {
    json::DecodeUtf8(Unpadded(text), units);
    json::EncodeUtf8(units, bytes);
    REQUIRE(bytes.view() == text);
    return std::u16string(units.begin(), units.end());
  });
  REQUIRE(decoded == ToUtf16(codes));
}

}  // namespace

void Check(std::string_view input, Choices& choices) {
  std::string document(input);
  // Small inputs would never reach the end of the parser's window.
  if (choices.OneIn(8)) document.insert(0, json::Window::kCapacity - choices.Below(input.size() + 1) % 4096, ' ');
  json::Limits limits;
  if (choices.OneIn(16)) limits.max_depth = choices.Below(4);
  if (choices.OneIn(16)) limits.max_bytes = document.size() - choices.Below(input.size() + 1) % 4;

  const Outcome outcome = SameOnEveryKernel([&] { return Read(document, limits); });
  REQUIRE(Read(document, limits, &choices) == outcome);

  const std::optional<Value> expected = ReferenceParser::Parse(document, limits.max_depth);
  const bool is_valid = expected && document.size() <= limits.max_bytes;
  REQUIRE((outcome.problem == json::Problem::kNone) == is_valid);
  REQUIRE(!is_valid || outcome.events == EventsOf(*expected));
  CheckTranscoding(input);
}

}  // namespace airlock::fuzz
