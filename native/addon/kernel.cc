#include "simd/kernel.h"

#include "addon/module.h"
#include "addon/values.h"

namespace airlock::addon {
namespace {

Napi::Value SupportedKernels(const Napi::CallbackInfo& info) {
  Napi::Array names = Napi::Array::New(info.Env());
  for (const Kernel kernel : kKernels) {
    if (CpuRuns(kernel)) names.Set(names.Length(), AsciiString(info.Env(), KernelName(kernel)));
  }
  return names;
}

Napi::Value ActiveKernelName(const Napi::CallbackInfo& info) {
  return AsciiString(info.Env(), KernelName(ActiveKernel()));
}

Napi::Value ForceKernelByName(const Napi::CallbackInfo& info) {
  const std::string name = info[0].As<Napi::String>();
  for (const Kernel kernel : kKernels) {
    if (KernelName(kernel) == name) return Napi::Boolean::New(info.Env(), ForceKernel(kernel));
  }
  return Napi::Boolean::New(info.Env(), false);
}

}  // namespace

void RegisterKernel(Napi::Env, Napi::Object exports) {
  Export<SupportedKernels>(exports, "supportedKernels");
  Export<ActiveKernelName>(exports, "activeKernel");
  Export<ForceKernelByName>(exports, "forceKernel");
}

}  // namespace airlock::addon
