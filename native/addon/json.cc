#include "addon/json.h"

#include <charconv>

#include "json/canonical_writer.h"
#include "json/parser.h"
#include "json/quote.h"

namespace airlock::addon {

json::Limits LimitsOf(Napi::Value max_bytes, Napi::Value max_depth) {
  return {max_bytes.As<Napi::Number>().Uint32Value(), max_depth.As<Napi::Number>().Uint32Value()};
}

json::BigIntegers BigIntegersOf(Napi::Value rule) {
  return static_cast<json::BigIntegers>(rule.As<Napi::Number>().Uint32Value());
}

namespace {

void AppendNumber(uint32_t number, json::Growable<char>& text) {
  char digits[10];
  text.Append({digits, std::to_chars(digits, digits + sizeof digits, number).ptr});
}

}  // namespace

Napi::Value PathToJs(Napi::Env env, const json::Path& path) {
  json::Growable<char> text;
  text.Push('[');
  for (const json::PathStep& step : path) {
    if (text.size() > 1) text.Push(',');
    if (step.is_member) {
      text.Append(R"({"key":)");
      json::AppendQuoted(step.key, text);
      text.Append(R"(,"position":)");
    }
    AppendNumber(step.position, text);
    if (step.is_member) text.Push('}');
  }
  text.Push(']');
  return Napi::String::New(env, text.begin(), text.size());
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

}  // namespace airlock::addon
