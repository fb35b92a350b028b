// Sealing a fragment's items. lib/quarantine/content/items.ts types this function.
#include "text/items.h"

#include "addon/boundary.h"
#include "addon/module.h"
#include "addon/values.h"
#include "json/parser.h"

namespace airlock::addon {
namespace {

Napi::Value SealItems(const Napi::CallbackInfo& info) {
  auto& parser = LoadState::Get<json::Parser<text::ItemReader>>(info.Env());
  text::ItemReader& reader = parser.handler();
  parser.Reset({json::Limits::kCeilingBytes});
  reader.Reset();
  const bool is_read = parser.Write("{") && parser.Write(ByteView(info[0]).view()) && parser.Write("}") && parser.End();
  parser.Release();
  const auto lines = is_read ? reader.WriteLines() : std::nullopt;
  const Napi::Value sealed = lines ? SealToJs(*lines, info[1]) : info.Env().Undefined();
  reader.Reset();
  return sealed;
}

}  // namespace

void RegisterItems(Napi::Env, Napi::Object exports) { Export<SealItems>(exports, "sealItems"); }

}  // namespace airlock::addon
