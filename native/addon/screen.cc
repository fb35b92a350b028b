#include "addon/screen.h"

#include <algorithm>
#include <bit>
#include <memory>
#include <set>
#include <string>

#include "addon/module.h"
#include "addon/values.h"
#include "simd/platform.h"

namespace airlock::addon {
namespace {

// The settings that this load has given out. Asking here is several times faster than checking a type tag.
struct Issued {
  // Shared with the finalizers, which may outlast the load's state.
  std::shared_ptr<std::set<const void*>> settings = std::make_shared<std::set<const void*>>();
};

Napi::Value Wrap(Napi::Env env, text::ScreenSettings settings) {
  const auto issued = LoadState::Get<Issued>(env).settings;
  const auto external = Napi::External<text::ScreenSettings>::New(env, new text::ScreenSettings(std::move(settings)),
                                                                  [issued](Napi::Env, text::ScreenSettings* old) {
                                                                    issued->erase(old);
                                                                    delete old;
                                                                  });
  issued->insert(external.Data());
  return external;
}

// How many bytes at the start of UTF-8 text make so many UTF-16 code units.
size_t BytesOfUnits(std::string_view text, size_t units) {
  size_t at = 0;
  for (size_t counted = 0; counted < units && at < text.size();) {
    const bool is_ascii = counted + 8 <= units && (LoadWord<uint64_t>(text.data() + at) & 0x8080808080808080) == 0;
    const auto ones = static_cast<size_t>(std::countl_one(static_cast<uint8_t>(text[at])));
    at += is_ascii ? 8 : std::max<size_t>(ones, 1);
    counted += is_ascii ? 8 : 1 + ones / 4;
  }
  return std::min(at, text.size());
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
  screener.Add(TextView(info[1]).view(), text::StringKind::kValue);
  const std::vector<text::Finding> findings = screener.Finish();
  return Napi::Value::From(info.Env(), findings.empty() ? 0u : findings[0].codes);
}

// The texts come joined by line breaks, with their lengths: reading them one by one costs more than screening them.
Napi::Value ScreenTexts(const Napi::CallbackInfo& info) {
  text::Screener screener(ScreenSettingsOf(info[0]));
  const TextView joined(info[1]);
  const ByteView lengths(info[2]);
  std::string_view rest = joined.view();
  for (size_t at = 0; at + sizeof(uint32_t) <= lengths.size(); at += sizeof(uint32_t)) {
    const size_t size = BytesOfUnits(rest, LoadWord<uint32_t>(lengths.data() + at));
    screener.Add(rest.substr(0, size), text::StringKind::kValue);
    rest.remove_prefix(std::min(size + 1, rest.size()));
  }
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
  void* settings = nullptr;
  if (napi_get_value_external(prepared.Env(), prepared, &settings) != napi_ok ||
      !LoadState::Get<Issued>(prepared.Env()).settings->contains(settings)) {
    throw Napi::TypeError::New(prepared.Env(), "Expected what prepareScreen() returns.");
  }
  return *static_cast<const text::ScreenSettings*>(settings);
}

void RegisterScreen(Napi::Env, Napi::Object exports) {
  Export<CompileScreenRules>(exports, "compileScreenRules");
  Export<ConfigureScreen>(exports, "configureScreen");
  Export<ScreenText>(exports, "screenText");
  Export<ScreenTexts>(exports, "screenTexts");
}

}  // namespace airlock::addon
