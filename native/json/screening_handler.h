#pragma once

#include <optional>

#include "text/screener.h"

namespace airlock::json {

// Adds screening of every key and string to a handler that has no use for them itself.
template <typename Base>
struct ScreeningHandler : Base {
  static constexpr bool kWantsStrings = true;

  void Key(std::string_view key) { screener->Add(key, text::StringKind::kKey); }
  void String(std::string_view value) { screener->Add(value, text::StringKind::kValue); }

  std::optional<text::Screener> screener;
};

}  // namespace airlock::json
