// Adds up signs that honest text also shows, though seldom many kinds in one place.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <optional>

#include "text/screen/findings.h"
#include "text/screen/rules.h"

namespace airlock::text {

class Evidence {
 public:
  // Where the evidence starts, if this sign makes it enough. `position` counts bytes from any fixed place.
  std::optional<Location> Add(const Ending& ending, Location location, uint64_t position) {
    if (location.index != index_) Clear();
    index_ = location.index;
    signs_[ending.evidence_group] = {position, location.offset, ending.grade == Grade::kHint ? 2u : 1u};
    present_ |= 1u << ending.evidence_group;
    uint32_t points = 0;
    for (uint32_t each = present_; each != 0; each &= each - 1) {
      const auto group = static_cast<size_t>(std::countr_zero(each));
      const Sign& sign = signs_[group];
      if (sign.position + kReachBytes < position) {
        present_ ^= 1u << group;
      } else {
        points += sign.points;
        location.offset = std::min(location.offset, sign.offset);
      }
    }
    return points >= kEnoughPoints ? std::optional(location) : std::nullopt;
  }

  void Clear() { present_ = 0; }

 private:
  static constexpr uint32_t kEnoughPoints = 5;
  static constexpr uint32_t kReachBytes = 200;

  // The latest of its group: repeating one kind of sign adds nothing.
  struct Sign {
    uint64_t position;
    uint32_t offset, points;
  };

  std::array<Sign, kMaxEvidenceGroups> signs_{};
  uint32_t present_ = 0, index_ = 0;
};

}  // namespace airlock::text
