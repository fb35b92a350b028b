#include "text/render_sanitizer.h"

#include "json/growable.h"
#include "text/clean.h"

namespace airlock::text {
namespace {

std::string_view Padded(std::string& text) {
  text.append(json::kPadding, '\0');
  return {text.data(), text.size() - json::kPadding};
}

}  // namespace

Sanitizer::Result Sanitizer::Text(std::string_view text, Label key) {
  ByteMarks all;
  std::span<const ByteMarks> marks = Mark(text, all);
  bool changed = all.hidden != 0 && Clean(text, marks, cleaned_);
  if (changed) marks = Mark(text = Padded(cleaned_), all);

  // Only its key can make a string without anchors a secret.
  if (all.anchors != 0 || key >= Label::kSecret) {
    FindIdentifiers(text, marks, kinds_, key, matches_);
    if (!matches_.empty()) {
      text = Replace(text);
      changed = true;
      if (all.escapes != 0) marks = Mark(text, all);
    }
  }
  return {text, changed, all.escapes != 0 ? marks : std::span<const ByteMarks>()};
}

std::string_view Sanitizer::Integer(std::string_view digits, Label key) {
  const Identifier match = FindInInteger(digits, kinds_, key);
  if (!match) return {};
  redacted_ |= SetOf(match.kind);
  return pseudonyms_.For(match.kind, digits);
}

std::span<const ByteMarks> Sanitizer::Mark(std::string_view text, ByteMarks& all) {
  const size_t count = MarksNeeded(text.size());
  if (marks_.size() < count) marks_.resize(count + 16);
  all = mark_(text, marks_.data());
  return {marks_.data(), count};
}

std::string_view Sanitizer::Replace(std::string_view text) {
  replaced_.clear();
  size_t copied = 0;
  for (const auto& [start, end, kind] : matches_) {
    replaced_.append(text.substr(copied, start - copied));
    replaced_.append(pseudonyms_.For(kind, text.substr(start, end - start)));
    redacted_ |= SetOf(kind);
    copied = end;
  }
  return Padded(replaced_.append(text.substr(copied)));
}

}  // namespace airlock::text
