// Sanitizing, sealing and containing. lib/boundary types these functions.
#include "addon/json.h"
#include "addon/module.h"
#include "addon/values.h"
#include "json/parser.h"
#include "json/utf16.h"
#include "text/render.h"
#include "text/seal.h"

namespace airlock::addon {
namespace {

struct BoundaryState {
  json::Parser<text::Renderer> parser;
  json::Growable<char> input;
  json::Growable<char16_t> units;

  void Release() {
    parser.Release();
    parser.handler().Release();
    input.Reset();
    units.Reset();
  }
};

// The thread's buffers for the length of one call, after which what a large input needed is given back.
class Call {
 public:
  explicit Call(const Napi::CallbackInfo& info) : env_(info.Env()), state_(LoadState::Get<BoundaryState>(env_)) {}
  ~Call() { state_.Release(); }

  json::Parser<text::Renderer>& parser() { return state_.parser; }

  // One input a call. A lone surrogate becomes U+FFFD.
  std::string_view Input(Napi::Value string) {
    size_t size = 0;
    NAPI_THROW_IF_FAILED(env_, napi_get_value_string_utf16(env_, string, nullptr, 0, &size), {});
    const size_t room = 3 * size + 1;
    NAPI_THROW_IF_FAILED(env_, napi_get_value_string_utf8(env_, string, state_.input.Extend(room), room, &size), {});
    return {state_.input.begin(), size};
  }

  Napi::Value Output(std::string_view text) {
    char seen = 0;
    for (const char byte : text) seen |= byte;
    if ((seen & 0x80) == 0) return AsciiString(env_, text);
    json::DecodeUtf8(text, state_.units);
    return Napi::String::New(env_, state_.units.begin(), state_.units.size());
  }

  Napi::Value Number(uint32_t value) const { return Napi::Number::New(env_, value); }

  Napi::Array Tuple(std::initializer_list<Napi::Value> items) const {
    Napi::Array tuple = Napi::Array::New(env_, items.size());
    uint32_t index = 0;
    for (const Napi::Value item : items) tuple.Set(index++, item);
    return tuple;
  }

 private:
  Napi::Env env_;
  BoundaryState& state_;
};

// The tenant, the kinds and the key, which follow the input in every call that redacts.
class Redaction {
 public:
  explicit Redaction(const Napi::CallbackInfo& info)
      : tenant_(info[1].As<Napi::String>()), kinds_(info[2].As<Napi::Number>().Uint32Value()), key_(info[3]) {}

  text::Sanitizer MakeSanitizer() const { return {key_.view(), tenant_, kinds_}; }

 private:
  const std::string tenant_;
  const text::KindSet kinds_;
  const ByteView key_;
};

Napi::Value SanitizeText(const Napi::CallbackInfo& info) {
  Call call(info);
  const Redaction redaction(info);
  text::Sanitizer sanitizer = redaction.MakeSanitizer();
  const text::Sanitizer::Result result = sanitizer.Text(call.Input(info[0]), {});
  if (!result.changed) return info.Env().Undefined();
  return call.Tuple({call.Output(result.text), call.Number(sanitizer.redacted())});
}

Napi::Value SanitizeJson(const Napi::CallbackInfo& info) {
  Call call(info);
  const Redaction redaction(info);
  text::Sanitizer sanitizer = redaction.MakeSanitizer();
  auto& parser = call.parser();
  parser.handler().Reset(sanitizer, nullptr);
  if (!parser.Parse(call.Input(info[0]), LimitsOf(info[4], info[5]))) {
    return ThrowRefusal(info.Env(), parser.TakeFailure());
  }
  return call.Tuple({call.Output(parser.handler().output()), call.Number(sanitizer.redacted())});
}

Napi::Value SealBody(const Napi::CallbackInfo& info) {
  Call call(info);
  std::string disarmed;
  const std::string_view body = text::DisarmMarkup(call.Input(info[0]), disarmed);
  return call.Tuple({disarmed.empty() ? info[0] : call.Output(body), HexString(info.Env(), Sha256::Of(body))});
}

}  // namespace

void RegisterBoundary(Napi::Env, Napi::Object exports) {
  Export<SanitizeText>(exports, "sanitizeText");
  Export<SanitizeJson>(exports, "sanitizeJson");
  Export<SealBody>(exports, "sealBody");
}

}  // namespace airlock::addon
