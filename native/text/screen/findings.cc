#include "text/screen/findings.h"

#include <algorithm>
#include <utility>

namespace airlock::text {
namespace {

void Merge(const Finding& from, Finding& into) {
  if (from.strong && (!into.strong || from.strong_offset < into.strong_offset)) into.strong_offset = from.strong_offset;
  into.offset = std::min(into.offset, from.offset);
  into.codes |= from.codes;
  into.strong |= from.strong;
}

}  // namespace

void FindingList::Add(Location location, Code code, bool strong, bool was_decoded) {
  const Finding finding{location.index, location.offset, CodeBit(code), strong, location.offset};
  Summary& seen = summaries_[was_decoded];
  if (seen.codes != 0 && entries_[seen.latest].finding.index == location.index) {
    Merge(finding, entries_[seen.latest].finding);
  } else if (entries_.size() < Screener::kMaxFindings || (finding.codes & ~seen.codes) != 0 ||
             location.index < (strong ? seen.first_strong_index : seen.first_index)) {
    seen.latest = entries_.size();
    entries_.push_back({finding, was_decoded});
  }
  seen.codes |= finding.codes;
  seen.first_index = std::min(seen.first_index, location.index);
  if (strong) seen.first_strong_index = std::min(seen.first_strong_index, location.index);
}

std::vector<Finding> FindingList::Take() {
  if (entries_.empty()) return {};
  std::sort(entries_.begin(), entries_.end(), [](const Entry& left, const Entry& right) {
    return std::pair(left.finding.index, left.was_decoded) < std::pair(right.finding.index, right.was_decoded);
  });
  std::vector<Finding> findings;
  for (auto [finding, was_decoded] : entries_) {
    Finding* same = !findings.empty() && findings.back().index == finding.index ? &findings.back() : nullptr;
    if (was_decoded) {
      // The words around an escape are screened twice. What was plain to see is not also encoded.
      if (same != nullptr && (finding.codes & ~same->codes) == 0 && finding.strong <= same->strong) continue;
      finding.codes |= CodeBit(Code::kEncoded);
    }
    same != nullptr ? Merge(finding, *same) : findings.push_back(finding);
  }
  entries_.clear();
  summaries_[0] = summaries_[1] = {};
  return findings;
}

}  // namespace airlock::text
