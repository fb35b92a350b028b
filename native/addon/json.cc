#include "addon/json.h"

#include <charconv>

#include "addon/module.h"
#include "addon/values.h"
#include "json/canonical_writer.h"
#include "json/parser.h"

namespace airlock::addon {

json::Limits LimitsOf(Napi::Value max_bytes, Napi::Value max_depth) {
  return {max_bytes.As<Napi::Number>().Uint32Value(), max_depth.As<Napi::Number>().Uint32Value()};
}

namespace {

void AppendNumber(std::string& text, uint32_t number) {
  char digits[10];
  text.append(digits, std::to_chars(digits, digits + sizeof digits, number).ptr);
}

void AppendEscaped(std::string& text, std::string_view key) {
  for (const char byte : key) {
    char escape[json::kLongestEscape];
    if (json::NeedsEscape(static_cast<uint8_t>(byte))) {
      text.append(escape, json::WriteEscape(byte, escape));
    } else {
      text.push_back(byte);
    }
  }
}

}  // namespace

Napi::Value PathToJs(Napi::Env env, const json::Path& path) {
  std::string text = "[";
  for (const json::PathStep& step : path) {
    if (text.size() > 1) text.push_back(',');
    if (step.is_member) {
      AppendEscaped(text.append(R"({"key":")"), step.key);
      text.append(R"(","position":)");
    }
    AppendNumber(text, step.position);
    if (step.is_member) text.push_back('}');
  }
  return Napi::String::New(env, text.append("]"));
}

Napi::Object RefusalToJs(Napi::Env env, const json::Failure& failure) {
  Napi::Object refusal = Napi::Object::New(env);
  refusal.Set("problem", static_cast<uint32_t>(failure.problem));
  refusal.Set("offset", static_cast<double>(failure.offset));
  refusal.Set("steps", PathToJs(env, failure.path));
  return refusal;
}

Napi::Value ThrowRefusal(Napi::Env env, const json::Failure& failure) {
  // This fails only while the thread is being terminated, when nobody is left to tell.
  static_cast<void>(napi_throw(env, RefusalToJs(env, failure)));
  return {};
}

namespace {

// Checks a document and notes where its big integers are.
struct Checker : json::Handler {
  static constexpr bool kWantsStrings = false;

  struct Place {
    uint32_t offset, size;
  };

  AIRLOCK_INLINE json::Problem Number(const json::NumberToken& number) {
    if (json::IsBigInteger(number)) [[unlikely]]
      Note(number.text);
    return json::Problem::kNone;
  }
  void Note(std::string_view text);

  const json::Parser<Checker>* parser = nullptr;
  json::Growable<Place> big_integers;
};

void Checker::Note(std::string_view text) {
  big_integers.Push({static_cast<uint32_t>(parser->OffsetOf(text.data())), static_cast<uint32_t>(text.size())});
}

// Turns each into a string that begins with a lone surrogate, which no string of a checked document can.
std::string QuoteBigIntegers(std::string_view document, const json::Growable<Checker::Place>& places) {
  std::string quoted;
  size_t copied = 0;
  for (const auto [offset, size] : places) {
    quoted.append(document, copied, offset - copied).append("\"\\udc00").append(document, offset, size).push_back('"');
    copied = offset + size;
  }
  return quoted.append(document, copied);
}

Napi::String TextToJs(Napi::Env env, std::string_view text, bool is_ascii) {
  if (text.starts_with(json::kByteOrderMark)) text.remove_prefix(json::kByteOrderMark.size());
  return is_ascii ? AsciiString(env, text) : Utf8String(env, text);
}

// Gives text for JSON.parse, which builds values many times faster than N-API can. If big integers had to be quoted,
// the text comes in an array.
Napi::Value CheckJson(const Napi::CallbackInfo& info) {
  const Napi::Env env = info.Env();
  const json::Limits limits = LimitsOf(info[1], info[2]);
  const ByteView bytes(info[0]);
  auto& parser = LoadState::Get<json::Parser<Checker>>(env);
  parser.handler().parser = &parser;
  auto& big_integers = parser.handler().big_integers;
  big_integers.Reset();
  if (!parser.Parse(bytes.view(), limits)) return ThrowRefusal(env, parser.TakeFailure());
  parser.Release();
  if (big_integers.empty()) return TextToJs(env, bytes.view(), parser.is_ascii());

  const Napi::Value text = TextToJs(env, QuoteBigIntegers(bytes.view(), big_integers), parser.is_ascii());
  big_integers.Reset();
  Napi::Array wrapped = Napi::Array::New(env, 1);
  wrapped.Set(0u, text);
  return wrapped;
}

// Writes to the start of `room` and gives the size, if the output fits there. Otherwise gives a new Buffer, which costs
// more than canonicalizing a small document does.
template <typename View>
Napi::Value Canonicalize(const Napi::CallbackInfo& info) {
  const Napi::Env env = info.Env();
  const json::Limits limits = LimitsOf(info[1], info[2]);
  const auto big_integers = static_cast<json::BigIntegers>(info[3].As<Napi::Number>().Uint32Value());
  void* room;
  size_t room_size;
  NAPI_THROW_IF_FAILED(env, napi_get_buffer_info(env, info[4], &room, &room_size), Napi::Value());
  auto& parser = LoadState::Get<json::Parser<json::CanonicalWriter>>(env);
  json::CanonicalWriter& writer = parser.handler();
  writer.Reset(big_integers);
  if (!parser.Parse(View(info[0]).view(), limits)) {
    writer.Reset();
    return ThrowRefusal(env, parser.TakeFailure());
  }
  parser.Release();

  json::CanonicalReader reader(writer);
  const size_t size = writer.size();
  if (size <= room_size) {
    reader.Read(static_cast<char*>(room), size);
    return Napi::Number::New(env, static_cast<double>(size));
  }
  const Napi::Buffer<char> output = Napi::Buffer<char>::New(env, size);
  reader.Read(output.Data(), size);
  writer.Reset();
  return output;
}

}  // namespace

void RegisterJson(Napi::Env, Napi::Object exports) {
  Export<CheckJson>(exports, "checkJson");
  Export<Canonicalize<ByteView>>(exports, "canonicalize");
  Export<Canonicalize<TextView>>(exports, "canonicalizeText");
}

}  // namespace airlock::addon
