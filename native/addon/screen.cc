#include "addon/screen.h"

#include <string>

#include "addon/module.h"
#include "addon/values.h"

namespace airlock::addon {
namespace {

constexpr napi_type_tag kSettingsTag = {0x7c1f0a52d3e94b68, 0xa4b7e21c90f35d07};

Napi::Value Wrap(Napi::Env env, text::ScreenSettings settings) {
  auto external = Napi::External<text::ScreenSettings>::New(env, new text::ScreenSettings(std::move(settings)),
                                                            [](Napi::Env, text::ScreenSettings* old) { delete old; });
  external.TypeTag(&kSettingsTag);
  return external;
}

void AddString(Napi::Value value, text::Screener& screener) {
  screener.Add(TextView(value).view(), text::StringKind::kValue);
}

Napi::Value CompileScreenRules(const Napi::CallbackInfo& info) {
  std::string error;
  auto rules = text::CompileRules(info[0].As<Napi::String>().Utf8Value(), error);
  if (rules == nullptr) return Napi::String::New(info.Env(), error);
  return Wrap(info.Env(), {std::move(rules), nullptr, text::Direction::kAnswer});
}

Napi::Value ConfigureScreen(const Napi::CallbackInfo& info) {
  const bool is_request = info[1].As<Napi::Boolean>();
  const std::string instructions = info[2].As<Napi::String>();
  return Wrap(info.Env(),
              {ScreenSettingsOf(info[0]).rules, instructions.empty() ? nullptr : text::IndexInstructions(instructions),
               is_request ? text::Direction::kRequest : text::Direction::kAnswer});
}

Napi::Value ScreenText(const Napi::CallbackInfo& info) {
  text::Screener screener(ScreenSettingsOf(info[0]));
  AddString(info[1], screener);
  const std::vector<text::Finding> findings = screener.Finish();
  return Napi::Value::From(info.Env(), findings.empty() ? 0u : findings[0].codes);
}

Napi::Value ScreenTexts(const Napi::CallbackInfo& info) {
  if (!info[1].IsArray()) throw Napi::TypeError::New(info.Env(), "The texts to screen must be an array of strings.");
  const auto texts = info[1].As<Napi::Array>();
  text::Screener screener(ScreenSettingsOf(info[0]));
  for (uint32_t i = 0, count = texts.Length(); i < count; ++i) AddString(texts.Get(i), screener);
  Napi::Array numbers = Napi::Array::New(info.Env());
  uint32_t count = 0;
  for (const text::Finding& finding : screener.Finish()) {
    for (const uint32_t number : {finding.index, finding.offset, finding.codes, uint32_t{finding.strong}}) {
      numbers.Set(count++, number);
    }
  }
  return numbers;
}

}  // namespace

const text::ScreenSettings& ScreenSettingsOf(Napi::Value prepared) {
  const auto external = prepared.As<Napi::External<text::ScreenSettings>>();
  if (!prepared.IsExternal() || !external.CheckTypeTag(&kSettingsTag)) {
    throw Napi::TypeError::New(prepared.Env(), "Expected what prepareScreen() returns.");
  }
  return *external.Data();
}

void RegisterScreen(Napi::Env, Napi::Object exports) {
  Export<CompileScreenRules>(exports, "compileScreenRules");
  Export<ConfigureScreen>(exports, "configureScreen");
  Export<ScreenText>(exports, "screenText");
  Export<ScreenTexts>(exports, "screenTexts");
}

}  // namespace airlock::addon
