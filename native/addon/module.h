// The addon's areas, and the state that one load of it keeps.
#pragma once

#include <napi.h>

#include <memory>
#include <utility>
#include <vector>

namespace airlock::addon {

void RegisterBoundary(Napi::Env env, Napi::Object exports);
void RegisterCanonicalize(Napi::Env env, Napi::Object exports);
void RegisterHash(Napi::Env env, Napi::Object exports);
void RegisterInspect(Napi::Env env, Napi::Object exports);
void RegisterItems(Napi::Env env, Napi::Object exports);
void RegisterStream(Napi::Env env, Napi::Object exports);
void RegisterParse(Napi::Env env, Napi::Object exports);
void RegisterKernel(Napi::Env env, Napi::Object exports);
void RegisterScreen(Napi::Env env, Napi::Object exports);
void RegisterMerkle(Napi::Env env, Napi::Object exports);

// The main thread and every worker load the addon separately. Nothing that refers to JavaScript may be static.
class LoadState {
 public:
  // This load's one `State`, made on first use and destroyed with the thread's environment.
  template <typename State>
  static State& Get(Napi::Env env) {
    static char identity;
    auto& states = env.GetInstanceData<LoadState>()->states_;
    for (const auto& [owner, state] : states) {
      if (owner == &identity) return *static_cast<State*>(state.get());
    }
    const auto state = std::make_shared<State>();
    states.emplace_back(&identity, state);
    return *state;
  }

 private:
  std::vector<std::pair<const void*, std::shared_ptr<void>>> states_;
};

// Adds a function to the exports. A C++ exception that leaves it becomes a JavaScript one.
template <Napi::Value (*kFunction)(const Napi::CallbackInfo&)>
void Export(Napi::Object exports, const char* name) {
  exports.Set(name, Napi::Function::New<kFunction>(exports.Env(), name));
}

}  // namespace airlock::addon
