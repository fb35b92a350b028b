#include "text/screener.h"

#include <cstring>
#include <utility>

#include "text/screen/lane.h"

namespace airlock::text {

class Screener::Workspace {
 public:
  // The thread's finished workspace, kept for its buffers.
  static std::unique_ptr<Workspace>& Spare() {
    thread_local std::unique_ptr<Workspace> spare;
    return spare;
  }

  ScreenSettings settings;
  FindingList findings;
  uint32_t next_index = 0;
  bool is_finished = false;

  Lane twice_decoded{Lane::Content::kDecoded, settings, findings, nullptr};
  Lane decoded{Lane::Content::kDecoded, settings, findings, &twice_decoded};
  Lane cleaned{Lane::Content::kDecoded, settings, findings, &decoded};
  // Apart, so that a key does not come between the values on either side of it.
  Lane keys{Lane::Content::kKeys, settings, findings, &decoded, &cleaned};
  Lane values{Lane::Content::kValues, settings, findings, &decoded, &cleaned};
};

Screener::Screener(ScreenSettings settings) : workspace_(std::move(Workspace::Spare())) {
  if (workspace_ == nullptr) workspace_ = std::make_unique<Workspace>();
  workspace_->settings = std::move(settings);
  workspace_->next_index = 0;
  workspace_->is_finished = false;
}

Screener::Screener(Screener&&) noexcept = default;
Screener& Screener::operator=(Screener&&) noexcept = default;

Screener::~Screener() {
  if (workspace_ == nullptr || !workspace_->is_finished) return;
  workspace_->settings = {};
  Workspace::Spare() = std::move(workspace_);
}

void Screener::Add(std::string_view text, StringKind kind) {
  constexpr size_t kShortestProse = 10;
  Workspace& workspace = *workspace_;
  const Location location{workspace.next_index++, 0};
  workspace.is_finished = false;
  if (text.empty()) return;
  // A key of several words reads as prose, and may run on into its value.
  const bool is_name = kind == StringKind::kKey && (text.size() < kShortestProse || text.find(' ') == text.npos);
  (is_name ? workspace.keys : workspace.values).Add(text, location);
}

std::vector<Finding> Screener::Finish() {
  Workspace& workspace = *workspace_;
  for (Lane* lane :
       {&workspace.keys, &workspace.values, &workspace.cleaned, &workspace.decoded, &workspace.twice_decoded})
    lane->Finish();
  std::vector<Finding> findings = workspace.findings.Take();
  workspace.is_finished = true;
  return findings;
}

}  // namespace airlock::text
