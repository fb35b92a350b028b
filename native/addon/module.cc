#include "addon/module.h"

namespace {

Napi::Object Load(Napi::Env env, Napi::Object exports) {
  using namespace airlock::addon;
  env.SetInstanceData(new LoadState());
  RegisterBoundary(env, exports);
  RegisterCanonicalize(env, exports);
  RegisterHash(env, exports);
  RegisterInspect(env, exports);
  RegisterItems(env, exports);
  RegisterStream(env, exports);
  RegisterParse(env, exports);
  RegisterKernel(env, exports);
  RegisterScreen(env, exports);
  RegisterMerkle(env, exports);
  return exports;
}

}  // namespace

NODE_API_MODULE(airlock, Load)
