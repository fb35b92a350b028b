#include "json/canonical_writer.h"

namespace airlock::json {
namespace {

// Bounds what one object can cost in copying, whatever it holds.
constexpr size_t kLargestMovedObject = 1024;

AIRLOCK_INLINE NumberToken WithoutFractionZeros(NumberToken number) {
  if (number.has_exponent || !number.fraction.ends_with('0')) return number;
  const size_t zeros = number.fraction.size() - (number.fraction.find_last_not_of('0') + 1);
  number.fraction.remove_suffix(zeros);
  number.text.remove_suffix(zeros + number.fraction.empty());
  return number;
}

}  // namespace

void CanonicalWriter::Reset(BigIntegers big_integers) {
  draft_.Reset();
  member_starts_.Reset();
  noted_objects_.Reset();
  noted_members_.Reset();
  big_integers_ = big_integers;
  is_verbatim_ = true;
}

void CanonicalWriter::AppendEscape(char character) {
  draft_.Pop(kLongestEscape - WriteEscape(character, draft_.Extend(kLongestEscape)));
}

Problem CanonicalWriter::RewriteNumber(const NumberToken& number) {
  // Only needless zeros at the end, as in Python's 1.0.
  if (const NumberToken trimmed = WithoutFractionZeros(number); IsSurelyCanonical(trimmed)) {
    Insignificant(trimmed.text.data() + trimmed.text.size(), number.text.data() + number.text.size());
    return Problem::kNone;
  }
  const CanonicalNumber canonical = CanonicalizeNumber(number);
  if (canonical.change == CanonicalNumber::Change::kNone) return Problem::kNone;
  if (canonical.change == CanonicalNumber::Change::kValue && number.is_integer()) {
    if (big_integers_ == BigIntegers::kRefuse) return Problem::kUnsafeInteger;
    if (big_integers_ == BigIntegers::kKeep) return Problem::kNone;
  }
  is_verbatim_ = false;
  CopyUpTo(number.text.data(), number.text.data() + number.text.size());
  std::memcpy(draft_.Extend(canonical.size), canonical.text, sizeof canonical.text);
  return Problem::kNone;
}

void CanonicalWriter::SortMembers(const char* brace, const KeyList& keys) {
  const size_t count = keys.size;
  uint64_t* const order = noted_members_.Extend(count);
  if (!sorter_.Sort(keys, order)) return noted_members_.Pop(count);
  is_verbatim_ = false;

  // Each member reaches to the start of the next, so it ends in a comma, or in the brace.
  CopyUpTo(brace + 1, brace + 1);
  member_starts_.Push(static_cast<uint32_t>(draft_.size()));
  const uint32_t* const bounds = member_starts_.end() - count - 1;
  if (bounds[count] - bounds[0] <= kLargestMovedObject) {
    MoveMembers(bounds, order, count);
    noted_members_.Pop(count);
  } else {
    // The member that comes last takes the brace.
    draft_.back() = ',';
    draft_[bounds[order[count - 1] + 1] - 1] = '}';
    for (size_t i = 0; i < count; ++i)
      order[i] = std::bit_cast<uint64_t>(Range{bounds[order[i]], bounds[order[i] + 1]});
    const auto noted = static_cast<uint32_t>(noted_members_.size());
    noted_objects_.Push({{bounds[0], bounds[count]}, {noted - static_cast<uint32_t>(count), noted}});
  }
  member_starts_.Pop();
}

AIRLOCK_INLINE void CanonicalWriter::MoveMembers(const uint32_t* bounds, const uint64_t* order, size_t count) {
  char unsorted[kLargestMovedObject + kPadding];
  char* out = &draft_[bounds[0]];
  CopyPadded(unsorted, out, bounds[count] - bounds[0]);
  for (size_t i = 0; i < count; ++i) {
    const uint32_t begin = bounds[order[i]], size = bounds[order[i] + 1] - begin;
    CopyPadded(out, unsorted + (begin - bounds[0]), size);
    out += size;
    out[-1] = ',';
  }
  out[-1] = '}';
}

CanonicalReader::CanonicalReader(CanonicalWriter& writer)
    : writer_(writer), range_{0, static_cast<uint32_t>(writer.size())} {
  writer.member_starts_.Reset();
  // They were noted as they closed, the inner before the outer.
  std::sort(writer.noted_objects_.begin(), writer.noted_objects_.end(),
            [](const auto& left, const auto& right) { return left.text.begin < right.text.begin; });
}

const CanonicalWriter::NotedObject* CanonicalReader::FirstObjectAfter(uint32_t offset) const {
  const auto& objects = writer_.noted_objects_;
  const auto is_passed = [&](const NotedObject& object) { return object.text.begin <= offset; };
  // Most often it is the one after the last that was entered.
  if (entered_ != nullptr && is_passed(*entered_) && (entered_ + 1 == objects.end() || !is_passed(entered_[1])))
    return entered_ + 1;
  return std::partition_point(objects.begin(), objects.end(), is_passed);
}

// Up to the first noted object in the range, which is then entered.
std::string_view CanonicalReader::NextInRange() {
  const Range range = range_;
  uint32_t end = range.end;
  range_ = {};
  if (range.end - range.begin > kLargestMovedObject) {
    const NotedObject* const object = FirstObjectAfter(range.begin);
    if (object != writer_.noted_objects_.end() && object->text.begin < range.end) {
      entered_ = object;
      end = object->text.begin;
      visits_.push_back({object->members, {object->text.end, range.end}});
    }
  }
  return {&writer_.draft_[range.begin], end - range.begin};
}

std::string_view CanonicalReader::Next() {
  while (range_.begin == range_.end) {
    if (visits_.empty()) return {};
    Visit& visit = visits_.back();
    if (visit.members_left.begin < visit.members_left.end) {
      range_ = std::bit_cast<Range>(writer_.noted_members_[visit.members_left.begin++]);
    } else {
      range_ = visit.after;
      visits_.pop_back();
    }
  }
  return NextInRange();
}

size_t CanonicalReader::Read(char* out, size_t capacity) {
  size_t written = 0;
  while (written < capacity) {
    if (unread_.empty()) unread_ = Next();
    if (unread_.empty()) break;
    const size_t copied = unread_.copy(out + written, capacity - written);
    unread_.remove_prefix(copied);
    written += copied;
  }
  return written;
}

}  // namespace airlock::json
