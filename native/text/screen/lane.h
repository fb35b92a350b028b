// Strings laid end to end and screened a chunk at a time, so that a tiny string costs little more than its copy and a
// huge one needs little memory.
#pragma once

#include <cstring>
#include <string>
#include <string_view>
#include <vector>

#include "text/screen/evidence.h"
#include "text/screen/findings.h"
#include "text/screen/hidden.h"
#include "text/screen/matcher.h"

namespace airlock::text {

class Lane final : private HiddenTextSink {
 public:
  enum class Content { kKeys, kValues, kDecoded };

  // What is decoded here goes to `deeper`. Without one, nothing is decoded.
  // Text that cleaning would change goes to `cleaned` as cleaning leaves it.
  Lane(Content content, const ScreenSettings& settings, FindingList& findings, Lane* deeper, Lane* cleaned = nullptr);

  void Add(std::string_view text, Location location) {
    pieces_.push_back({size_, location});
    if (size_ + text.size() < chunk_end_) {
      std::memcpy(&buffer_[size_], text.data(), text.size());
      size_ += static_cast<uint32_t>(text.size());
    } else {
      AddInChunks(text);
    }
    // Values are lines, so a phrase can run on. Keys are sentences, so it cannot.
    buffer_[size_] = '.';
    size_ += content_ == Content::kKeys;
    buffer_[size_++] = '\n';
  }

  // Screens what is left, and makes ready for another document.
  void Finish();

 private:
  // Where a string starts in the buffer.
  struct Piece {
    uint32_t start;
    Location location;
  };

  void Reset();
  void AddInChunks(std::string_view text);
  void ScreenChunk();
  void Split();
  void Screen(uint32_t limit);
  void Report(const Match& match);
  void Discard(uint32_t count);
  uint32_t FirstWordFrom(uint32_t offset) const;
  uint32_t WordNear(uint32_t offset, int letters_away) const;
  uint32_t EndOfPiece(uint32_t offset);
  void PassOnCleaned(uint32_t begin, uint32_t end);
  Location Locate(uint32_t offset);

  void Decoded(uint32_t offset, std::string_view text) override;
  void Interrupted(uint32_t offset) override;
  void Concealed(uint32_t offset, bool strong) override;

  const Content content_;
  const ScreenSettings& settings_;
  FindingList& findings_;
  Lane* const deeper_;
  Lane* const cleaned_;

  std::vector<uint8_t> buffer_;
  uint32_t size_ = 0, chunk_end_ = 0;
  uint32_t begin_ = 0;  // What comes before has been screened, and is kept as context.
  // In this chunk, the ends of: the latest interrupted string, what `cleaned_` has with enough after it, and all it
  // has.
  uint32_t interrupted_end_ = 0, surrounded_end_ = 0, cleaned_end_ = 0;
  uint64_t discarded_ = 0;
  std::vector<Piece> pieces_;
  size_t located_piece_ = 0;
  Evidence evidence_;

  Words words_;
  Matcher matcher_;
  std::string scratch_;
};

}  // namespace airlock::text
