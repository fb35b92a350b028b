#include "addon/inspect.h"

#include "addon/json.h"
#include "addon/module.h"
#include "addon/screen.h"
#include "addon/values.h"
#include "json/inspector.h"

namespace airlock::addon {

Napi::Array FindingsToJs(Napi::Env env, const std::vector<json::LocatedFinding>& findings) {
  Napi::Array all = Napi::Array::New(env, findings.size());
  for (uint32_t i = 0; i < findings.size(); ++i) {
    Napi::Array fields = Napi::Array::New(env, 4);
    fields.Set(0u, findings[i].finding.codes);
    fields.Set(1u, findings[i].finding.strong);
    fields.Set(2u, static_cast<uint32_t>(findings[i].shared_steps));
    fields.Set(3u, PathToJs(env, findings[i].own_steps));
    all.Set(i, fields);
  }
  return all;
}

// The usual result is one string, because each object or property made through N-API costs as much as 200 bytes of
// input.
Napi::Value InspectionToJs(Napi::Env env, const json::Inspection& inspection) {
  const std::array hex = {ToHex(inspection.sha256), ToHex(inspection.canonical_sha256)};
  const Napi::Value digests = AsciiString(env, {reinterpret_cast<const char*>(hex.data()), sizeof hex});
  if (inspection.findings.empty()) return digests;
  Napi::Array both = Napi::Array::New(env, 2);
  both.Set(0u, digests);
  both.Set(1u, FindingsToJs(env, inspection.findings));
  return both;
}

namespace {

Napi::Value Inspect(const Napi::CallbackInfo& info) {
  const Napi::Env env = info.Env();
  const json::Limits limits = LimitsOf(info[1], info[2]);
  const text::ScreenSettings& settings = ScreenSettingsOf(info[3]);
  auto& inspector = LoadState::Get<json::Inspector>(env);
  const auto inspection = inspector.Inspect(ByteView(info[0]).view(), settings, limits);
  return inspection ? InspectionToJs(env, *inspection) : ThrowRefusal(env, inspector.TakeFailure());
}

// Gives nothing when nothing is found, since even an empty array costs as much as screening a small document.
Napi::Value ScreenDocument(const Napi::CallbackInfo& info) {
  const Napi::Env env = info.Env();
  const json::Limits limits = LimitsOf(info[1], info[2]);
  const ByteView document(info[0]);
  auto& parser = LoadState::Get<json::Parser<json::ScreeningHandler<json::Handler>>>(env);
  std::optional<text::Screener>& screener = parser.handler().screener;
  screener.emplace(ScreenSettingsOf(info[3]));
  if (!parser.Parse(document.view(), limits)) {
    screener.reset();
    return ThrowRefusal(env, parser.TakeFailure());
  }
  parser.Release();
  const std::vector<text::Finding> findings = screener->Finish();
  screener.reset();
  return findings.empty() ? env.Undefined() : FindingsToJs(env, json::LocateFindings(document.view(), findings));
}

}  // namespace

void RegisterInspect(Napi::Env, Napi::Object exports) {
  Export<Inspect>(exports, "inspect");
  Export<ScreenDocument>(exports, "screenDocument");
}

}  // namespace airlock::addon
