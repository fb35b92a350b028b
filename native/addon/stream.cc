// Lets JavaScript hold a StreamJob, and advance it on this thread or on Node's pool.
#include "addon/json.h"
#include "addon/module.h"
#include "addon/screen.h"
#include "addon/stream_job.h"
#include "addon/values.h"

namespace airlock::addon {
namespace {

// A step takes the job out of its handle, and puts it back only if more may follow. So no two threads can hold one job,
// and a job that has ended or failed is freed at once instead of at the next garbage collection.
struct Handle {
  std::unique_ptr<StreamJob> job;
  int64_t reported_size = 0;

  // Tells the garbage collector roughly what an abandoned handle would free.
  void Report(Napi::Env env) {
    constexpr size_t kEmptyJobSize = 64 * 1024;
    const auto size = static_cast<int64_t>(job ? kEmptyJobSize + 2 * job->accepted_size() : 0);
    int64_t total;
    static_cast<void>(napi_adjust_external_memory(env, size - std::exchange(reported_size, size), &total));
  }
};

constexpr napi_type_tag kHandleTag = {0x8f1d6c2ab3e94c07, 0xa54e0b79d2c3f168};

Napi::Value Wrap(Napi::Env env, std::unique_ptr<StreamJob> job) {
  const auto external =
      Napi::External<Handle>::New(env, new Handle{std::move(job)}, [](Napi::Env owner, Handle* handle) {
        handle->job.reset();
        handle->Report(owner);
        delete handle;
      });
  external.TypeTag(&kHandleTag);
  external.Data()->Report(env);
  return external;
}

Handle& HandleOf(Napi::Value value) {
  const auto external = value.As<Napi::External<Handle>>();
  if (!value.IsExternal() || !external.CheckTypeTag(&kHandleTag))
    throw Napi::TypeError::New(value.Env(), "Expected a stream.");
  return *external.Data();
}

// From the arguments (handle, chunk). No chunk means that the document has ended.
class Step {
 public:
  explicit Step(const Napi::CallbackInfo& info) : handle_(HandleOf(info[0])), is_last_(info.Length() < 2) {
    if (!handle_.job) throw Napi::Error::New(info.Env(), "The stream has ended or is busy.");
    job_ = std::move(handle_.job);
    if (!is_last_) job_->Accept(ByteView(info[1]).view());
  }

  void Run() { is_refused_ = !job_->Advance(is_last_); }
  bool is_refused() const { return is_refused_; }

  // The refusal, the result, or undefined if more may follow.
  Napi::Value Finish(Napi::Env env) {
    if (!is_refused_ && !is_last_) handle_.job = std::move(job_);
    handle_.Report(env);
    if (is_refused_) return RefusalToJs(env, job_->TakeFailure());
    return is_last_ ? job_->TakeResult(env) : env.Undefined();
  }

 private:
  Handle& handle_;
  std::unique_ptr<StreamJob> job_;
  bool is_last_;
  bool is_refused_ = false;
};

class PooledStep : public Napi::AsyncWorker {
 public:
  PooledStep(Step step, Napi::Value handle)
      : AsyncWorker(handle.Env(), "a2a-airlock"),
        step_(std::move(step)),
        handle_(Napi::Persistent(handle)),
        outcome_(handle.Env()) {}

  Napi::Promise promise() const { return outcome_.Promise(); }

 private:
  void Execute() override { step_.Run(); }
  void OnOK() override {
    const Napi::Value value = step_.Finish(Env());
    step_.is_refused() ? outcome_.Reject(value) : outcome_.Resolve(value);
  }
  void OnError(const Napi::Error& error) override { outcome_.Reject(error.Value()); }

  Step step_;
  Napi::Reference<Napi::Value> handle_;
  Napi::Promise::Deferred outcome_;
};

Napi::Value OpenCheck(const Napi::CallbackInfo& info) {
  return Wrap(info.Env(), NewCheckJob(LimitsOf(info[0], info[1])));
}

Napi::Value OpenInspection(const Napi::CallbackInfo& info) {
  return Wrap(info.Env(), NewInspectionJob(LimitsOf(info[0], info[1]), ScreenSettingsOf(info[2])));
}

Napi::Value OpenCanonicalization(const Napi::CallbackInfo& info) {
  return Wrap(info.Env(), NewCanonicalJob(LimitsOf(info[0], info[1]), BigIntegersOf(info[2])));
}

Napi::Value Advance(const Napi::CallbackInfo& info) {
  Step step(info);
  step.Run();
  const Napi::Value value = step.Finish(info.Env());
  if (step.is_refused()) static_cast<void>(napi_throw(info.Env(), value));
  return value;
}

Napi::Value AdvanceOnPool(const Napi::CallbackInfo& info) {
  // It deletes itself once it has settled the promise.
  auto* const pooled = new PooledStep(Step(info), info[0]);
  pooled->Queue();
  return pooled->promise();
}

Napi::Value Close(const Napi::CallbackInfo& info) {
  Handle& handle = HandleOf(info[0]);
  handle.job.reset();
  handle.Report(info.Env());
  return info.Env().Undefined();
}

}  // namespace

void RegisterStream(Napi::Env, Napi::Object exports) {
  Export<OpenCheck>(exports, "openCheck");
  Export<OpenInspection>(exports, "openInspection");
  Export<OpenCanonicalization>(exports, "openCanonicalization");
  Export<Advance>(exports, "advanceStream");
  Export<AdvanceOnPool>(exports, "advanceStreamOnPool");
  Export<Close>(exports, "closeStream");
}

}  // namespace airlock::addon
