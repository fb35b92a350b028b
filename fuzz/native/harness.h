// What every harness shares. Each defines Check, and every choice it makes follows from the input, so a saved input
// fails again in the same way.
#pragma once

#include <cstdio>
#include <cstdlib>
#include <functional>
#include <random>
#include <string>
#include <string_view>
#include <vector>

#include "simd/kernel.h"

#define REQUIRE(condition) ((condition) ? void() : ::airlock::fuzz::Fail(#condition, __FILE__, __LINE__))

namespace airlock::fuzz {

[[noreturn]] inline void Fail(const char* condition, const char* file, int line) {
  std::fprintf(stderr, "%s:%d: does not hold: %s\n", file, line, condition);
  std::abort();
}

class Choices {
 public:
  explicit Choices(std::string_view input) : random_(static_cast<uint32_t>(std::hash<std::string_view>()(input))) {}

  size_t Below(size_t bound) { return random_() % bound; }
  bool OneIn(size_t count) { return Below(count) == 0; }

 private:
  std::minstd_rand random_;
};

// A copy with nothing after it, so that ASan sees a read of even one byte too many.
class Unpadded {
 public:
  explicit Unpadded(std::string_view text) : bytes_(text.begin(), text.end()) {}
  operator std::string_view() const { return bytes_.empty() ? "" : std::string_view(bytes_.data(), bytes_.size()); }

 private:
  std::vector<char> bytes_;
};

// The result that every kernel of this CPU must give. The fastest is left active.
template <typename Compute>
auto SameOnEveryKernel(Compute compute) {
  ForceKernel(Kernel::kScalar);
  const auto scalar = compute();
  for (const Kernel kernel : kKernels) {
    if (kernel != Kernel::kScalar && ForceKernel(kernel)) REQUIRE(compute() == scalar);
  }
  return scalar;
}

// Stops at the first chunk that is refused. Each chunk is freed after its call, and some are empty.
template <typename Reader>
bool WriteInChunks(Reader& reader, std::string_view document, Choices& choices) {
  const size_t longest = 1 + document.size() / 64 + choices.Below(choices.OneIn(2) ? 3 : 200);
  while (!document.empty()) {
    const std::string_view chunk = document.substr(0, choices.Below(longest + 1));
    if (!reader.Write(Unpadded(chunk))) return false;
    document.remove_prefix(chunk.size());
  }
  return true;
}

void Check(std::string_view input, Choices& choices);

}  // namespace airlock::fuzz

extern "C" int LLVMFuzzerTestOneInput(const char* data, size_t size) {
  airlock::fuzz::Choices choices({data, size});
  airlock::fuzz::Check({data, size}, choices);
  return 0;
}
