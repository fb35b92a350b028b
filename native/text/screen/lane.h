// Strings laid end to end and screened a chunk at a time, so that a tiny string costs little more than its copy and a
// huge one needs little memory.
#pragma once

#include <cstring>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "text/clean.h"
#include "text/screen/evidence.h"
#include "text/screen/findings.h"
#include "text/screen/hidden.h"
#include "text/screen/matcher.h"

namespace airlock::text {

class Lane final : private HiddenTextSink {
 public:
  enum class Content { kKeys, kValues, kDecoded };

  // What is decoded here goes to `deeper`. Without one, nothing is decoded.
  Lane(Content content, const ScreenSettings& settings, FindingList& findings, Lane* deeper);

  void Add(std::string_view text, Location location) {
    Append(text, location);
    EndString();
    Accept();
  }

  // Adds a string that may yet be taken back, unless it would complete a chunk. Call Accept or TakeBack before any
  // other way of adding, and before Finish.
  bool TryAddUnchecked(std::string_view text, uint32_t index) {
    if (size_ + text.size() >= chunk_end_) return false;
    Append(text, {index, 0});
    EndString();
    return true;
  }
  // Those strings, with ASCII punctuation between them.
  std::string_view unchecked() const {
    return {reinterpret_cast<const char*>(buffer_.data()) + checked_, size_ - checked_};
  }
  void Accept() { checked_ = size_, checked_pieces_ = pieces_.size(); }
  // Removes them, and then shows each in turn with its index.
  void TakeBack(const std::function<void(std::string_view, uint32_t)>& visit);

  // Takes a cleaned string. Findings are placed in the string as it was.
  void AddCleaned(std::string_view cleaned, std::span<const Removal> removals, uint32_t index);

  // Screens what is left, and makes ready for another document.
  void Finish();

 private:
  // Where a string starts in the buffer, or goes on after a removal.
  struct Piece {
    uint32_t start;
    Location location;
  };

  void Append(std::string_view text, Location location) {
    pieces_.push_back({size_, location});
    if (size_ + text.size() >= chunk_end_) return AppendInChunks(text);
    std::memcpy(&buffer_[size_], text.data(), text.size());
    size_ += static_cast<uint32_t>(text.size());
  }

  // Values are lines, so a phrase can run on. Keys are sentences, so it cannot.
  void EndString() {
    buffer_[size_] = '.';
    size_ += content_ == Content::kKeys;
    buffer_[size_++] = '\n';
  }

  void Reset();
  void AppendInChunks(std::string_view text);
  void ScreenChunk();
  void Split();
  void Screen(uint32_t limit);
  void MatchWords(uint32_t limit, Evidence& evidence);
  void MatchAsSent(uint32_t limit);
  void Report(const Match& match, Evidence& evidence);
  void Discard(uint32_t count);
  uint32_t FirstWordFrom(uint32_t offset) const;
  uint32_t WordNear(uint32_t offset, int letters_away) const;
  Location Locate(uint32_t offset);

  void Decoded(uint32_t offset, std::string_view text) override;
  void Concealed(uint32_t offset, bool strong) override;

  const Content content_;
  const ScreenSettings& settings_;
  FindingList& findings_;
  Lane* const deeper_;

  std::vector<uint8_t> buffer_;
  uint32_t size_ = 0, chunk_end_ = 0;
  uint32_t begin_ = 0;  // What comes before has been screened, and is kept as context.
  uint32_t checked_ = 0;
  size_t checked_pieces_ = 0;
  uint64_t discarded_ = 0;
  uint64_t last_removal_ = 0;  // Counts the discarded bytes too.
  std::vector<Piece> pieces_;
  size_t located_piece_ = 0;
  Evidence evidence_, evidence_as_sent_;

  Words words_;
  Matcher matcher_;
  std::string scratch_;
  std::vector<uint64_t> breaks_;
};

}  // namespace airlock::text
