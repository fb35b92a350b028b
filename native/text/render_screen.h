// Screens strings as they came, and again as cleaning left them. The screen reads through invisible characters
// already; the second look makes sure that no gap in that lets cleaning put an unseen phrase together.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "text/screener.h"

namespace airlock::text {

class DoubleScreener {
 public:
  explicit DoubleScreener(const ScreenSettings& settings) : settings_(settings), as_sent_(settings) {}

  void Add(std::string_view text, StringKind kind) {
    as_sent_.Add(text, kind);
    ++count_;
  }
  // For the string that was added last, which was `bytes_removed` longer.
  void AddCleaned(std::string_view cleaned, size_t bytes_removed, StringKind kind);

  // As Screener::Finish. An offset that only the second look found may be early, and inside a character.
  std::vector<Finding> Finish();

 private:
  struct Origin {
    uint32_t index;
    uint32_t bytes_removed;
  };

  const ScreenSettings& settings_;
  Screener as_sent_;
  std::optional<Screener> as_cleaned_;
  std::vector<Origin> origins_;
  uint32_t count_ = 0;
};

}  // namespace airlock::text
