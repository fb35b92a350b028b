#include "text/screener.h"

#include <utility>

#include "text/clean.h"
#include "text/screen/lane.h"

namespace airlock::text {

// The lanes are given each string as cleaning leaves it, and what cleaning took out is judged apart. So a document gets
// every finding that its cleaned form gets: the same bytes pass through the same lanes.
class Screener::Workspace final : private HiddenTextSink {
 public:
  // The thread's finished workspace, kept for its buffers.
  static std::unique_ptr<Workspace>& Spare() {
    thread_local std::unique_ptr<Workspace> spare;
    return spare;
  }

  void Start(ScreenSettings settings) {
    settings_ = std::move(settings);
    mark_ = ActiveHiddenMarkFunction();
    index_ = 0;
  }

  void Add(std::string_view text, StringKind kind) {
    is_finished_ = false;
    const size_t count = MarksNeeded(text.size());
    if (marks_.size() < count) marks_.resize(count);
    const bool is_clean = mark_(text, marks_.data()).hidden == 0 || !AddIfUnclean(text, {marks_.data(), count}, kind);
    if (is_clean && !text.empty()) LaneFor(text, kind).Add(text, {index_, 0});
    ++index_;
  }

  std::vector<Finding> Finish() {
    for (Lane* lane : {&keys_, &values_, &decoded_, &twice_decoded_, &spelled_, &spelled_decoded_}) lane->Finish();
    constexpr size_t kMostKeptBytes = 256 * 1024;
    if (marks_.size() > MarksNeeded(kMostKeptBytes)) {
      std::exchange(marks_, {}), std::exchange(removals_, {}), std::exchange(cleaned_, {}), std::exchange(scratch_, {});
    }
    std::vector<Finding> findings = findings_.Take();
    is_finished_ = true;
    return findings;
  }

  bool is_finished() const { return is_finished_; }
  void Stop() { settings_ = {}; }

 private:
  Lane& LaneFor(std::string_view text, StringKind kind) {
    // A key of several words reads as prose, and may run on into its value.
    constexpr size_t kShortestProse = 10;
    const bool is_name = kind == StringKind::kKey && (text.size() < kShortestProse || text.find(' ') == text.npos);
    return is_name ? keys_ : values_;
  }

  bool AddIfUnclean(std::string_view text, std::span<const ByteMarks> marks, StringKind kind) {
    removals_.clear();
    if (!Clean(text, marks, cleaned_, &removals_)) return false;
    if (!cleaned_.empty()) LaneFor(cleaned_, kind).AddCleaned(cleaned_, removals_, index_);
    uint32_t judged = 0;
    ForEachMark(marks, &ByteMarks::hidden, [&](size_t at) {
      if (at >= judged) judged = JudgeInvisibles(text, static_cast<uint32_t>(at), *this, scratch_);
    });
    return true;
  }

  void Decoded(uint32_t offset, std::string_view text) override { spelled_.Add(text, {index_, offset}); }
  void Concealed(uint32_t offset, bool strong) override {
    findings_.Add({index_, offset}, Code::kEncoded, strong, false);
  }

  ScreenSettings settings_;
  FindingList findings_;
  uint32_t index_ = 0;
  bool is_finished_ = false;

  MarkFunction mark_ = nullptr;
  std::vector<ByteMarks> marks_;
  std::vector<Removal> removals_;
  std::string cleaned_, scratch_;

  Lane twice_decoded_{Lane::Content::kDecoded, settings_, findings_, nullptr};
  Lane decoded_{Lane::Content::kDecoded, settings_, findings_, &twice_decoded_};
  // Apart, so that a key does not come between the values on either side of it.
  Lane keys_{Lane::Content::kKeys, settings_, findings_, &decoded_};
  Lane values_{Lane::Content::kValues, settings_, findings_, &decoded_};
  // What removed tags and selectors spell. Apart, so that it does not come between pieces of decoded text.
  Lane spelled_decoded_{Lane::Content::kDecoded, settings_, findings_, nullptr};
  Lane spelled_{Lane::Content::kDecoded, settings_, findings_, &spelled_decoded_};
};

Screener::Screener(ScreenSettings settings) : workspace_(std::move(Workspace::Spare())) {
  if (workspace_ == nullptr) workspace_ = std::make_unique<Workspace>();
  workspace_->Start(std::move(settings));
}

Screener::Screener(Screener&&) noexcept = default;
Screener& Screener::operator=(Screener&&) noexcept = default;

Screener::~Screener() {
  if (workspace_ == nullptr || !workspace_->is_finished()) return;
  workspace_->Stop();
  Workspace::Spare() = std::move(workspace_);
}

void Screener::Add(std::string_view text, StringKind kind) { workspace_->Add(text, kind); }

std::vector<Finding> Screener::Finish() { return workspace_->Finish(); }

}  // namespace airlock::text
