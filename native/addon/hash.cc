#include "addon/module.h"
#include "addon/values.h"

namespace airlock::addon {
namespace {

Napi::Value HashBytes(const Napi::CallbackInfo& info) {
  return HexString(info.Env(), Sha256::Of(ByteView(info[0]).view()));
}

}  // namespace

void RegisterHash(Napi::Env, Napi::Object exports) { Export<HashBytes>(exports, "sha256"); }

}  // namespace airlock::addon
