#include "json/locate.h"

#include <memory>

#include "json/parser.h"

namespace airlock::json {
namespace {

class Locator : public Handler {
 public:
  explicit Locator(const std::vector<text::Finding>& findings) : findings_(findings) {}

  void Watch(const Nesting& nesting) { nesting_ = &nesting; }
  bool is_done() const { return located_.size() == findings_.size(); }
  std::vector<LocatedFinding> TakeLocated() { return std::move(located_); }

  void Key(std::string_view text) { String(text); }
  void String(std::string_view) {
    if (!is_done() && findings_[located_.size()].index == index_) Locate();
    ++index_;
  }

 private:
  AIRLOCK_NOINLINE void Locate() {
    const size_t most = std::min(positions_.size(), nesting_->depth());
    size_t shared = 0;
    while (shared < most && positions_[shared] == nesting_->PositionOfStep(shared)) ++shared;
    located_.push_back({findings_[located_.size()], shared, nesting_->CurrentPath(shared)});
    positions_.resize(shared);
    for (const PathStep& step : located_.back().own_steps) positions_.push_back(step.position);
  }

  const std::vector<text::Finding>& findings_;
  const Nesting* nesting_ = nullptr;
  std::vector<LocatedFinding> located_;
  // Of the last path.
  std::vector<uint32_t> positions_;
  uint32_t index_ = 0;
};

}  // namespace

std::vector<LocatedFinding> LocateFindings(std::string_view document, const std::vector<text::Finding>& findings) {
  if (findings.empty()) return {};
  const auto parser = std::make_unique<Parser<Locator>>(findings);
  Locator& locator = parser->handler();
  locator.Watch(parser->nesting());
  parser->Reset({document.size(), document.size()});
  for (size_t offset = 0; offset < document.size() && !locator.is_done(); offset += Window::kCapacity) {
    parser->Write(document.substr(offset, Window::kCapacity));
  }
  return locator.TakeLocated();
}

}  // namespace airlock::json
