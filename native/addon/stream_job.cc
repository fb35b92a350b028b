#include "addon/stream_job.h"

#include "addon/inspect.h"
#include "json/inspector.h"

namespace airlock::addon {
namespace {

// Keeps nothing, and has no result.
class CheckJob : public StreamJob {
 public:
  explicit CheckJob(json::Limits limits) : StreamJob(limits) { parser_.Reset(limits); }

  bool Advance(bool is_last) override {
    if (!parser_.Write(input_.view())) return false;
    input_.Reset();
    return !is_last || parser_.End();
  }
  json::Failure TakeFailure() override { return parser_.TakeFailure(); }
  Napi::Value TakeResult(Napi::Env env) override { return env.Undefined(); }

 private:
  struct Ignorer : json::Handler {
    static constexpr bool kWantsStrings = false;
  };

  json::Parser<Ignorer> parser_;
};

// Keeps the whole input, for its digest and for the paths of findings.
class InspectionJob : public StreamJob {
 public:
  InspectionJob(json::Limits limits, const text::ScreenSettings& settings) : StreamJob(limits) {
    inspector_.Reset(settings, limits);
  }

  bool Advance(bool is_last) override {
    if (!inspector_.Write(input_.view().substr(std::exchange(read_size_, input_.size())))) return false;
    if (is_last) inspection_ = inspector_.End(input_.view());
    return !is_last || inspection_.has_value();
  }
  json::Failure TakeFailure() override { return inspector_.TakeFailure(); }
  Napi::Value TakeResult(Napi::Env env) override { return InspectionToJs(env, *inspection_); }

 private:
  json::Inspector inspector_;
  size_t read_size_ = 0;
  std::optional<json::Inspection> inspection_;
};

class CanonicalJob : public StreamJob {
 public:
  CanonicalJob(json::Limits limits, json::BigIntegers big_integers) : StreamJob(limits) {
    parser_.Reset(limits);
    parser_.handler().Reset(big_integers);
  }

  bool Advance(bool is_last) override {
    if (!parser_.Write(input_.view())) return false;
    input_.Reset();
    if (!is_last) return true;
    if (!parser_.End()) return false;
    parser_.Release();
    json::CanonicalReader reader(parser_.handler());
    size_ = parser_.handler().size();
    output_.reset(new char[size_]);
    reader.Read(output_.get(), size_);
    parser_.handler().Reset();
    return true;
  }
  json::Failure TakeFailure() override { return parser_.TakeFailure(); }
  Napi::Value TakeResult(Napi::Env env) override {
    return Napi::Buffer<char>::NewOrCopy(env, output_.release(), size_, [](Napi::Env, char* bytes) { delete[] bytes; });
  }

 private:
  json::Parser<json::CanonicalWriter> parser_;
  std::unique_ptr<char[]> output_;
  size_t size_ = 0;
};

}  // namespace

std::unique_ptr<StreamJob> NewCheckJob(json::Limits limits) { return std::make_unique<CheckJob>(limits); }

std::unique_ptr<StreamJob> NewInspectionJob(json::Limits limits, const text::ScreenSettings& settings) {
  return std::make_unique<InspectionJob>(limits, settings);
}

std::unique_ptr<StreamJob> NewCanonicalJob(json::Limits limits, json::BigIntegers big_integers) {
  return std::make_unique<CanonicalJob>(limits, big_integers);
}

}  // namespace airlock::addon
