// Sanitizing, sealing and containing. lib/boundary types these functions.
#include "addon/boundary.h"

#include <algorithm>
#include <optional>

#include "addon/inspect.h"
#include "addon/json.h"
#include "addon/module.h"
#include "addon/screen.h"
#include "addon/values.h"
#include "json/locate.h"
#include "json/parser.h"
#include "text/render.h"
#include "text/seal.h"

namespace airlock::addon {
namespace {

using RenderingParser = json::Parser<text::Renderer>;

// The thread's parser for the length of one call, after which what a large input needed is given back.
class BorrowedParser {
 public:
  explicit BorrowedParser(Napi::Env env) : parser_(LoadState::Get<RenderingParser>(env)) {}
  ~BorrowedParser() {
    parser_.Release();
    parser_.handler().Release();
  }

  RenderingParser* operator->() const { return &parser_; }

 private:
  RenderingParser& parser_;
};

Napi::Value Tuple(Napi::Env env, std::initializer_list<Napi::Value> items) {
  Napi::Array tuple = Napi::Array::New(env, items.size());
  uint32_t index = 0;
  for (const Napi::Value item : items) tuple.Set(index++, item);
  return tuple;
}

Napi::Value Bits(Napi::Env env, uint32_t set) { return Napi::Number::New(env, set); }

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
  const Napi::Env env = info.Env();
  const Redaction redaction(info);
  text::Sanitizer sanitizer = redaction.MakeSanitizer();
  const TextView input(info[0]);
  const text::Sanitizer::Result result = sanitizer.Text(input.view(), text::Label::kNone);
  if (!result.changed) return env.Undefined();
  return Tuple(env, {Utf8String(env, result.text), Bits(env, sanitizer.redacted())});
}

Napi::Value SanitizeJson(const Napi::CallbackInfo& info) {
  const Napi::Env env = info.Env();
  const Redaction redaction(info);
  text::Sanitizer sanitizer = redaction.MakeSanitizer();
  const BorrowedParser parser(env);
  parser->handler().Reset(sanitizer, nullptr);
  if (!parser->Parse(TextView(info[0]).view(), LimitsOf(info[4], info[5]))) {
    return ThrowRefusal(env, parser->TakeFailure());
  }
  return Tuple(env, {Utf8String(env, parser->handler().output()), Bits(env, sanitizer.redacted())});
}

Napi::Value Seal(const Napi::CallbackInfo& info) { return SealToJs(TextView(info[0]).view(), info[1]); }

// In the order of CUT_AT in lib/boundary/read.ts.
enum class CutAt : uint32_t { kNothing, kStrong, kAny };

std::optional<text::Cut> FindCut(const std::vector<text::Finding>& findings, CutAt grade) {
  for (const text::Finding& finding : findings) {
    if (grade == CutAt::kAny) return text::Cut{finding.index, finding.offset};
    if (grade == CutAt::kStrong && finding.strong) return text::Cut{finding.index, finding.strong_offset};
  }
  return std::nullopt;
}

// The codes and the grade speak for every finding. Paths are costly, and nobody reads past the first few.
Napi::Value SuspicionToJs(Napi::Env env, std::string_view document, std::vector<text::Finding> findings) {
  constexpr size_t kMostPaths = 64;
  text::CodeSet codes = 0;
  for (const text::Finding& finding : findings) codes |= finding.codes;
  const bool strong = std::ranges::any_of(findings, &text::Finding::strong);
  findings.resize(std::min(findings.size(), kMostPaths));
  return Tuple(env, {Bits(env, codes), Napi::Boolean::New(env, strong),
                     FindingsToJs(env, json::LocateFindings(document, findings))});
}

// Parses, screens, sanitizes and renders in one pass. Only an answer that is to be cut is rendered again.
Napi::Value Contain(const Napi::CallbackInfo& info) {
  const Napi::Env env = info.Env();
  const Redaction redaction(info);
  const json::Limits limits = LimitsOf(info[4], info[5]);
  text::Screener screener(ScreenSettingsOf(info[6]));
  const ByteView document(info[0]);

  const BorrowedParser parser(env);
  text::KindSet redacted = 0;
  const auto render = [&](text::Screener* watcher, text::Cut cut) {
    text::Sanitizer sanitizer = redaction.MakeSanitizer();
    parser->handler().Reset(sanitizer, watcher, cut);
    const bool parsed = parser->Parse(document.view(), limits);
    redacted = sanitizer.redacted();
    return parsed;
  };
  if (!render(&screener, {})) return ThrowRefusal(env, parser->TakeFailure());
  std::vector<text::Finding> findings = screener.Finish();
  const auto cut = FindCut(findings, static_cast<CutAt>(info[7].As<Napi::Number>().Uint32Value()));
  if (cut) render(nullptr, *cut);

  const Napi::Value sealed = SealToJs(parser->handler().output(), info[8]);
  if (findings.empty()) return redacted == 0 ? sealed : Tuple(env, {sealed, Bits(env, redacted)});
  return Tuple(env, {sealed, Bits(env, redacted), SuspicionToJs(env, document.view(), std::move(findings))});
}

}  // namespace

Napi::Value SealToJs(std::string_view json, Napi::Value attributes) {
  struct Buffer : json::Growable<char> {};
  auto& sealed = LoadState::Get<Buffer>(attributes.Env());
  text::Seal(json, attributes.As<Napi::String>().Utf8Value(), sealed);
  const Napi::Value string = Utf8String(attributes.Env(), sealed.view());
  sealed.Reset();
  return string;
}

void RegisterBoundary(Napi::Env, Napi::Object exports) {
  Export<SanitizeText>(exports, "sanitizeText");
  Export<SanitizeJson>(exports, "sanitizeJson");
  Export<Contain>(exports, "contain");
  Export<Seal>(exports, "seal");
}

}  // namespace airlock::addon
