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
    next_index_ = 0;
  }

  void Add(std::string_view text, StringKind kind) {
    is_finished_ = false;
    const uint32_t index = next_index_++;
    if (text.empty()) return;
    // Most strings are tiny and clean, so they are checked many at a time. Cleaning may move a key to the other lane.
    const bool is_key_in_values = kind == StringKind::kKey && !IsName(text);
    Lane& lane = kind == StringKind::kKey && !is_key_in_values ? keys_ : values_;
    if (!is_key_in_values && lane.TryAddUnchecked(text, index)) return;
    CheckLanes();
    AddChecked(text, kind, index);
  }

  std::vector<Finding> Finish() {
    CheckLanes();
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
  // A key of several words reads as prose, and may run on into its value.
  static bool IsName(std::string_view key) {
    constexpr size_t kShortestProse = 10;
    return key.size() < kShortestProse || key.find(' ') == key.npos;
  }

  Lane& LaneFor(std::string_view text, StringKind kind) {
    return kind == StringKind::kKey && IsName(text) ? keys_ : values_;
  }

  // Whether cleaning changes the text. If so, it has filled `marks_`, `cleaned_` and `removals_`.
  bool Cleans(std::string_view text) {
    const size_t count = MarksNeeded(text.size());
    if (marks_.size() < count) marks_.resize(count);
    removals_.clear();
    return mark_(text, marks_.data()).hidden != 0 && Clean(text, {marks_.data(), count}, cleaned_, &removals_);
  }

  void CheckLanes() {
    if (!keys_.unchecked().empty()) Check(keys_, StringKind::kKey);
    if (!values_.unchecked().empty()) Check(values_, StringKind::kValue);
  }

  void Check(Lane& lane, StringKind kind) {
    if (!Cleans(lane.unchecked())) return lane.Accept();
    lane.TakeBack([&](std::string_view text, uint32_t index) { AddChecked(text, kind, index); });
  }

  void AddChecked(std::string_view text, StringKind kind, uint32_t index) {
    if (!Cleans(text)) return LaneFor(text, kind).Add(text, {index, 0});
    if (!cleaned_.empty()) LaneFor(cleaned_, kind).AddCleaned(cleaned_, removals_, index);
    judged_index_ = index;
    uint32_t judged = 0;
    ForEachMark({marks_.data(), MarksNeeded(text.size())}, &ByteMarks::hidden, [&](size_t at) {
      if (at >= judged) judged = JudgeInvisibles(text, static_cast<uint32_t>(at), *this, scratch_);
    });
  }

  void Decoded(uint32_t offset, std::string_view text) override { spelled_.Add(text, {judged_index_, offset}); }
  void Concealed(uint32_t offset, bool strong) override {
    findings_.Add({judged_index_, offset}, Code::kEncoded, strong, false);
  }

  ScreenSettings settings_;
  FindingList findings_;
  uint32_t next_index_ = 0, judged_index_ = 0;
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
