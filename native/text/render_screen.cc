#include "text/render_screen.h"

#include <algorithm>

namespace airlock::text {
namespace {

// One match lies up to `bytes_removed` earlier in the cleaned string, so only one earlier still is another match.
void Merge(Finding& sent, const Finding& cleaned, uint32_t bytes_removed) {
  sent.codes |= cleaned.codes;
  if (cleaned.offset + bytes_removed < sent.offset) sent.offset = cleaned.offset;
  if (cleaned.strong && (!sent.strong || cleaned.strong_offset + bytes_removed < sent.strong_offset)) {
    sent.strong = true;
    sent.strong_offset = cleaned.strong_offset;
  }
}

}  // namespace

void DoubleScreener::AddCleaned(std::string_view cleaned, size_t bytes_removed, StringKind kind) {
  if (!as_cleaned_) as_cleaned_.emplace(settings_);
  as_cleaned_->Add(cleaned, kind);
  origins_.push_back({count_ - 1, static_cast<uint32_t>(bytes_removed)});
}

std::vector<Finding> DoubleScreener::Finish() {
  std::vector<Finding> findings = as_sent_.Finish();
  if (!as_cleaned_) return findings;
  for (Finding cleaned : as_cleaned_->Finish()) {
    const auto [index, bytes_removed] = origins_[cleaned.index];
    cleaned.index = index;
    const auto place = std::ranges::lower_bound(findings, index, {}, &Finding::index);
    if (place != findings.end() && place->index == index) {
      Merge(*place, cleaned, bytes_removed);
    } else {
      findings.insert(place, cleaned);
    }
  }
  return findings;
}

}  // namespace airlock::text
