#include "addon/json.h"

#include <charconv>

#include "json/canonical_writer.h"
#include "json/parser.h"

namespace airlock::addon {

json::Limits LimitsOf(Napi::Value max_bytes, Napi::Value max_depth) {
  return {max_bytes.As<Napi::Number>().Uint32Value(), max_depth.As<Napi::Number>().Uint32Value()};
}

json::BigIntegers BigIntegersOf(Napi::Value rule) {
  return static_cast<json::BigIntegers>(rule.As<Napi::Number>().Uint32Value());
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

}  // namespace airlock::addon
