// Sanitizing, sealing and containing. lib/boundary types these functions.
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

template <typename... Items>
Napi::Array Tuple(Napi::Env env, Items... items) {
  Napi::Array tuple = Napi::Array::New(env, sizeof...(items));
  uint32_t index = 0;
  (tuple.Set(index++, items), ...);
  return tuple;
}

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
  return Tuple(env, Utf8String(env, result.text), sanitizer.redacted());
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
  return Tuple(env, Utf8String(env, parser->handler().output()), sanitizer.redacted());
}

Napi::Value SealBody(const Napi::CallbackInfo& info) {
  const Napi::Env env = info.Env();
  std::string disarmed;
  const TextView input(info[0]);
  const std::string_view body = text::DisarmMarkup(input.view(), disarmed);
  return Tuple(env, disarmed.empty() ? info[0] : Utf8String(env, body), HexString(env, Sha256::Of(body)));
}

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
  return Tuple(env, codes, strong, FindingsToJs(env, json::LocateFindings(document, findings)));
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

  std::string disarmed;
  const std::string_view body = text::DisarmMarkup(parser->handler().output(), disarmed);
  const Napi::Value digest = HexString(env, Sha256::Of(body));
  if (findings.empty()) return Tuple(env, Utf8String(env, body), digest, redacted);
  const Napi::Value suspicion = SuspicionToJs(env, document.view(), std::move(findings));
  return Tuple(env, Utf8String(env, body), digest, redacted, suspicion);
}

}  // namespace

void RegisterBoundary(Napi::Env, Napi::Object exports) {
  Export<SanitizeText>(exports, "sanitizeText");
  Export<SanitizeJson>(exports, "sanitizeJson");
  Export<Contain>(exports, "contain");
  Export<SealBody>(exports, "sealBody");
}

}  // namespace airlock::addon
