#pragma once

#include "json/escape.h"
#include "json/handler.h"
#include "json/key_order.h"
#include "json/utf8.h"

namespace airlock::json {

// What to do with an integer whose RFC 8785 form is another integer.
enum class BigIntegers : uint8_t { kRefuse, kRound, kKeep };

// Writes RFC 8785. Most of any document is spelled canonically already, so the input is copied to a draft in long runs,
// broken only where something must change. A small object is sorted in the draft. A large one only has its order noted,
// since moving it would move everything inside it again at every level; CanonicalReader follows the notes.
class CanonicalWriter : public Handler {
 public:
  static constexpr bool kWantsStrings = false;

  void Reset(BigIntegers big_integers = BigIntegers::kRefuse);
  size_t size() const { return draft_.size(); }
  // Whether the output is the input, byte for byte.
  bool is_verbatim() const { return is_verbatim_; }

  void Resume(const char* at) { uncopied_ = at; }
  void Suspend(const char* at) { CopyUpTo(at, at); }

  AIRLOCK_INLINE void Insignificant(const char* begin, const char* end) {
    is_verbatim_ &= begin == end;
    CopyUpTo(begin, end);
  }

  AIRLOCK_INLINE void LongEscape(const char* begin, const char* end, char32_t code) {
    is_verbatim_ = false;
    if (begin != uncopied_) CopyUpTo(begin, begin);
    uncopied_ = end;
    NeedsEscape(code) ? AppendEscape(static_cast<char>(code)) : AppendUtf8(draft_, code);
  }

  AIRLOCK_INLINE Problem Number(const NumberToken& number) {
    return IsSurelyCanonical(number) ? Problem::kNone : RewriteNumber(number);
  }

  AIRLOCK_INLINE void BeginMember(const char* quote) { member_starts_.Push(DraftOffsetOf(quote)); }

  AIRLOCK_INLINE void EndMembers(const char* brace, const KeyList& keys) {
    if (keys.size > 1) SortMembers(brace, keys);
    member_starts_.Pop(keys.size);
  }

 private:
  friend class CanonicalReader;

  struct Range {
    uint32_t begin, end;
  };
  struct NotedObject {
    // In the draft, from the first key to just after the closing brace.
    Range text;
    // In `noted_members_`.
    Range members;
  };

  AIRLOCK_INLINE uint32_t DraftOffsetOf(const char* at) const {
    return static_cast<uint32_t>(draft_.size() + static_cast<size_t>(at - uncopied_));
  }
  AIRLOCK_INLINE void CopyUpTo(const char* end, const char* resume) {
    const char* const begin = uncopied_;
    uncopied_ = resume;
    draft_.AppendPadded(begin, static_cast<size_t>(end - begin));
  }

  void AppendEscape(char character);
  Problem RewriteNumber(const NumberToken& number);
  void SortMembers(const char* brace, const KeyList& keys);
  void MoveMembers(const uint32_t* bounds, const uint64_t* order, size_t count);

  Growable<char> draft_;
  const char* uncopied_ = nullptr;
  // In the draft, for the members of every open object.
  Growable<uint32_t> member_starts_;
  Growable<NotedObject> noted_objects_;
  // The bits of a Range each, in canonical order. The sorter works in the same memory.
  Growable<uint64_t> noted_members_;
  KeySorter sorter_;
  BigIntegers big_integers_ = BigIntegers::kRefuse;
  bool is_verbatim_ = true;
};

// Reads out what a CanonicalWriter made of a whole document.
class CanonicalReader {
 public:
  explicit CanonicalReader(CanonicalWriter& writer);

  // Fills `out` unless the output ends first. Returns how much it wrote.
  size_t Read(char* out, size_t capacity);

 private:
  using Range = CanonicalWriter::Range;
  using NotedObject = CanonicalWriter::NotedObject;
  struct Visit {
    Range members_left;
    // The text that follows this object in whatever holds it.
    Range after;
  };

  // The next piece of the output. Empty at the end.
  std::string_view Next();
  std::string_view NextInRange();
  const NotedObject* FirstObjectAfter(uint32_t offset) const;

  const CanonicalWriter& writer_;
  std::vector<Visit> visits_;
  const NotedObject* entered_ = nullptr;
  Range range_;
  std::string_view unread_;
};

}  // namespace airlock::json
