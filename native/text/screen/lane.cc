#include "text/screen/lane.h"

#include <algorithm>

#include "text/screen/echo.h"

namespace airlock::text {
namespace {

constexpr uint32_t kChunkBytes = 12 * 1024;
// A match that starts this close to the end of a chunk waits for the next, unless the letters are that thinly spread.
constexpr int kOverlapLetters = 320;
constexpr uint32_t kMaxOverlapBytes = 64 * 1024;
constexpr uint32_t kContextBytes = 256;
constexpr uint32_t kSeparatorBytes = 2;

}  // namespace

Lane::Lane(Content content, const ScreenSettings& settings, FindingList& findings, Lane* deeper)
    : content_(content),
      settings_(settings),
      findings_(findings),
      deeper_(deeper),
      buffer_(kChunkBytes + kSeparatorBytes + kTextPadding) {
  Reset();
}

void Lane::Reset() {
  buffer_[0] = buffer_[1] = '\n';
  size_ = begin_ = 2;
  chunk_end_ = kChunkBytes;
  discarded_ = last_removal_ = 0;
  pieces_.clear();
  Accept();
  evidence_.Clear();
  evidence_as_sent_.Clear();
}

void Lane::AddCleaned(std::string_view cleaned, std::span<const Removal> removals, uint32_t index) {
  uint32_t offset = 0;
  for (const auto [begin, end] : removals) {
    if (begin > offset) Append({cleaned.data(), begin - offset}, {index, offset});
    cleaned.remove_prefix(begin - offset);
    last_removal_ = discarded_ + size_;
    offset = end;
  }
  if (!cleaned.empty()) Append(cleaned, {index, offset});
  EndString();
  Accept();
}

void Lane::TakeBack(const std::function<void(std::string_view, uint32_t)>& visit) {
  const std::string texts(unchecked());
  std::vector<Piece> pieces(pieces_.begin() + static_cast<ptrdiff_t>(checked_pieces_), pieces_.end());
  pieces.push_back({size_, {}});
  pieces_.resize(checked_pieces_);
  size_ = checked_;
  const uint32_t separator_size = content_ == Content::kKeys ? 2 : 1;
  for (size_t i = 0; i + 1 < pieces.size(); ++i) {
    visit({&texts[pieces[i].start - pieces[0].start], pieces[i + 1].start - pieces[i].start - separator_size},
          pieces[i].location.index);
  }
}

void Lane::AppendInChunks(std::string_view text) {
  for (;;) {
    const size_t count = std::min<size_t>(text.size(), chunk_end_ - std::min(size_, chunk_end_));
    std::memcpy(&buffer_[size_], text.data(), count);
    size_ += static_cast<uint32_t>(count);
    text.remove_prefix(count);
    if (size_ < chunk_end_) return;
    ScreenChunk();
  }
}

void Lane::Finish() {
  if (pieces_.empty()) return;
  Split();
  Screen(size_);
  Reset();
}

void Lane::Split() {
  // In one piece, GCC would use a string instruction that is slow to start.
  uint8_t* const end = &buffer_[size_];
  for (size_t at = 0; at < kTextPadding; at += 64) std::memset(end + at, 0, 64);
  words_.Split(buffer_.data(), size_);
}

void Lane::ScreenChunk() {
  Split();
  const uint32_t waiting = words_.count == 0 ? size_ - kContextBytes : WordNear(size_, -kOverlapLetters);
  const uint32_t limit = std::max({begin_, waiting, size_ - std::min(size_, kMaxOverlapBytes)});
  Screen(limit);

  begin_ = std::min(limit, kContextBytes);
  Discard(limit - begin_);
  // At least two thirds of each chunk is new, however much had to be kept.
  chunk_end_ = std::max(kChunkBytes, 3 * size_);
  buffer_.resize(std::max(buffer_.size(), chunk_end_ + kSeparatorBytes + kTextPadding));
}

void Lane::Discard(uint32_t count) {
  const Location location = Locate(count);
  pieces_.erase(pieces_.begin(), pieces_.begin() + static_cast<ptrdiff_t>(located_piece_));
  for (Piece& piece : pieces_) piece.start -= std::min(piece.start, count);
  pieces_.front().location = location;
  std::memmove(buffer_.data(), &buffer_[count], size_ - count);
  // See Words::MayFollowMarks.
  if (count > 0) buffer_[0] = buffer_[1] = ' ';
  size_ -= count;
  discarded_ += count;
}

uint32_t Lane::FirstWordFrom(uint32_t offset) const {
  const uint32_t* sources = words_.sources.get();
  if (offset >= size_) return words_.count;
  if (offset <= sources[0]) return 0;
  return static_cast<uint32_t>(std::lower_bound(sources, sources + words_.count, offset) - sources);
}

// Where the word starts that holds the letter so far from `offset`. Past the last letter, the end of the text.
uint32_t Lane::WordNear(uint32_t offset, int letters_away) const {
  const uint32_t* starts = words_.starts.get();
  const auto letter =
      static_cast<uint32_t>(std::max(0, static_cast<int>(starts[FirstWordFrom(offset)]) + letters_away));
  return words_.sources[static_cast<size_t>(std::upper_bound(starts, starts + words_.count + 1, letter) - starts) - 1];
}

void Lane::Screen(uint32_t limit) {
  MatchWords(limit, evidence_);
  const HiddenTextSearch search{words_, begin_, limit, *this, scratch_};
  search.FindInvisibles();
  if (deeper_ == nullptr) return;
  search.FindEscapes();
  search.FindBinaryRuns();
  if (last_removal_ > discarded_) MatchAsSent(limit);
}

// An invisible character may have stood for a space, so the words are read again with a break where each one was.
void Lane::MatchAsSent(uint32_t limit) {
  breaks_.assign(size_ / 64 + 1, 0);
  for (const Piece& piece : pieces_) breaks_[piece.start / 64] |= uint64_t{1} << piece.start % 64;
  const uint32_t count = words_.count;
  words_.Split(buffer_.data(), size_, breaks_.data());
  if (words_.count != count) MatchWords(limit, evidence_as_sent_);
}

void Lane::MatchWords(uint32_t limit, Evidence& evidence) {
  // A word too long to wait whole for this chunk started before `begin_`.
  const uint32_t first_word = std::max(FirstWordFrom(begin_ + 1), 1u) - 1, word_limit = FirstWordFrom(limit);
  for (const Match& match : matcher_.Run(*settings_.rules, settings_.direction, words_, first_word, word_limit)) {
    Report(match, evidence);
  }
  for (uint32_t word = first_word; settings_.echo != nullptr && word < word_limit; ++word) {
    if (!settings_.echo->Quotes(&words_.letters[words_.starts[word]])) continue;
    findings_.Add(Locate(words_.sources[word]), Code::kSystemEcho, false, content_ == Content::kDecoded);
  }
}

void Lane::Report(const Match& match, Evidence& evidence) {
  const Ending& ending = *match.ending;
  const Location location = Locate(match.begin);
  const bool was_decoded = content_ == Content::kDecoded;
  if (ending.grade >= Grade::kWeak) {
    findings_.Add(location, ending.code, ending.grade == Grade::kStrong, was_decoded);
  } else if (const auto start = evidence.Add(ending, location, discarded_ + match.begin)) {
    findings_.Add(*start, ending.code, false, was_decoded);
  }
}

Location Lane::Locate(uint32_t offset) {
  // Offsets mostly rise, so the search starts where the last one ended.
  size_t at = std::min(located_piece_, pieces_.size() - 1);
  while (at > 0 && pieces_[at].start > offset) --at;
  while (at + 1 < pieces_.size() && pieces_[at + 1].start <= offset) ++at;
  located_piece_ = at;
  const Piece& piece = pieces_[at];
  // Decoded text is placed where its encoding starts.
  if (content_ == Content::kDecoded) return piece.location;
  return {piece.location.index, piece.location.offset + offset - std::min(offset, piece.start)};
}

void Lane::Decoded(uint32_t offset, std::string_view text) {
  if (deeper_ != nullptr) deeper_->Add(text, Locate(offset));
}

void Lane::Concealed(uint32_t offset, bool strong) {
  // Decoding a file or a key by chance gives stray control characters, which hide nothing.
  if (strong || content_ != Content::kDecoded) findings_.Add(Locate(offset), Code::kEncoded, strong, false);
}

}  // namespace airlock::text
