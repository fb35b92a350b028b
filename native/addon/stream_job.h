// Work on a document that arrives in chunks.
#pragma once

#include <napi.h>

#include <memory>
#include <string_view>
#include <utility>

#include "json/canonical_writer.h"
#include "json/parser.h"
#include "text/screener.h"

namespace airlock::addon {

class StreamJob {
 public:
  virtual ~StreamJob() = default;

  // Copies the chunk, so that nothing JavaScript does to it afterwards can reach the parser.
  void Accept(std::string_view chunk) {
    // One byte past the limit is enough to be refused.
    chunk = chunk.substr(0, max_bytes_ + 1 - accepted_size_);
    chunk.copy(input_.Extend(chunk.size()), chunk.size());
    accepted_size_ += chunk.size();
  }
  size_t accepted_size() const { return accepted_size_; }

  // Reads what has been accepted since the last call, on any thread. False if the document is refused.
  virtual bool Advance(bool is_last) = 0;
  virtual json::Failure TakeFailure() = 0;
  // After the last advance.
  virtual Napi::Value TakeResult(Napi::Env env) = 0;

 protected:
  explicit StreamJob(json::Limits limits) : max_bytes_(std::min(limits.max_bytes, json::Limits::kCeilingBytes)) {}

  json::Growable<char> input_;

 private:
  size_t max_bytes_;
  size_t accepted_size_ = 0;
};

std::unique_ptr<StreamJob> NewCheckJob(json::Limits limits);
std::unique_ptr<StreamJob> NewInspectionJob(json::Limits limits, const text::ScreenSettings& settings);
std::unique_ptr<StreamJob> NewCanonicalJob(json::Limits limits, json::BigIntegers big_integers);

}  // namespace airlock::addon
