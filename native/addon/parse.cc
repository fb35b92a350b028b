// The native half of `parse`.
#include "addon/json.h"
#include "addon/module.h"
#include "addon/values.h"
#include "json/parser.h"

namespace airlock::addon {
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

}  // namespace

void RegisterParse(Napi::Env, Napi::Object exports) { Export<CheckJson>(exports, "checkJson"); }

}  // namespace airlock::addon
