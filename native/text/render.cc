#include "text/render.h"

#include <cstring>
#include <string>

#include "json/escape.h"
#include "text/redact_chars.h"

namespace airlock::text {
namespace {

using namespace chars;

constexpr std::string_view kPositionPrefix = " {key ";

bool EndsWithPosition(std::string_view key) {
  return key.ends_with('}') && key.substr(0, SkipBack(key, key.size() - 1, IsDigit)).ends_with(kPositionPrefix);
}

// Half a word could be half of an identifier, which redaction would no longer recognise.
std::string_view WholeWordsBefore(std::string_view text, size_t offset) {
  const auto is_in_word = [](char c) { return c > ' ' && c < '\x7F'; };
  while ((At(text, offset) & 0xC0) == 0x80) --offset;
  if (is_in_word(At(text, offset))) offset = SkipBack(text, offset, is_in_word);
  return text.substr(0, SkipBack(text, std::min(offset, text.size()), IsBlank));
}

}  // namespace

void Renderer::Reset(Sanitizer& sanitizer, Screener* screener, Cut cut) {
  sanitizer_ = &sanitizer;
  screener_ = screener;
  cut_ = cut;
  strings_seen_ = 0;
  stopped_ = false;
  known_keys_ = {};
  Release();
  frames_.Push({});
}

void Renderer::Release() {
  output_.Reset();
  frames_.Reset();
}

void Renderer::Key(std::string_view key) {
  if (stopped_) return;
  if (strings_seen_++ == cut_.index) return Stop();
  if (screener_ != nullptr) screener_->Add(key, StringKind::kKey);

  member_start_ = output_.size();
  output_.Push('"');
  const uint64_t head = LoadWord<uint64_t>(key.data()) & json::MaskOfFirstBytes(key.size());
  KnownKey& known = known_keys_[((head + key.size()) * 0x9E3779B97F4A7C15 >> 56) % known_keys_.size()];
  Label label = known.label;
  if (key == std::string_view(output_.begin() + known.start, known.size)) {
    output_.AppendPadded(key.data(), key.size());
  } else {
    label = WriteNewKey(key, known);
  }
  std::memcpy(output_.Extend(2), "\":", 2);

  Frame& frame = frames_.back();
  frame.label = label == Label::kNone ? frame.outer_label : label;
  ++frame.members;
}

Label Renderer::WriteNewKey(std::string_view key, KnownKey& known) {
  const Sanitizer::Result sanitized = sanitizer_->Text(key, Label::kNone);
  // "phone2" is a phone.
  const Label label = LabelAtEnd(sanitized.text.substr(0, SkipBack(sanitized.text, sanitized.text.size(), IsDigit)));
  const auto start = static_cast<uint32_t>(output_.size());
  WriteEscaped(sanitized);
  // Keys stay distinct without a table: those left alone end in no position, and all others in their own.
  if (sanitized.changed || EndsWithPosition(key)) {
    Write(kPositionPrefix);
    Write(std::to_string(frames_.back().members) + '}');
  } else if (sanitized.escapes.empty() && key.size() <= UINT16_MAX) {
    known = {start, static_cast<uint16_t>(key.size()), label};
  }
  return label;
}

void Renderer::String(std::string_view text) {
  if (stopped_) return;
  if (strings_seen_++ == cut_.index) return WriteHead(text);
  if (screener_ != nullptr) screener_->Add(text, StringKind::kValue);
  WriteValue(text);
}

bool Renderer::WritePseudonym(std::string_view digits) {
  const std::string_view pseudonym = sanitizer_->Integer(digits, frames_.back().label);
  if (pseudonym.empty()) return false;
  Write("\"");
  Write(pseudonym);
  Write("\",");
  return true;
}

void Renderer::Write(std::string_view text) { std::memcpy(output_.Extend(text.size()), text.data(), text.size()); }

void Renderer::WriteEscaped(const Sanitizer::Result& sanitized) {
  const std::string_view text = sanitized.text;
  size_t copied = 0;
  ForEachMark(sanitized.escapes, &ByteMarks::escapes, [&](size_t position) {
    output_.AppendPadded(text.data() + copied, position - copied);
    output_.Pop(json::kLongestEscape - json::WriteEscape(text[position], output_.Extend(json::kLongestEscape)));
    copied = position + 1;
  });
  output_.AppendPadded(text.data() + copied, text.size() - copied);
}

void Renderer::WriteValue(std::string_view text) {
  const Sanitizer::Result sanitized = sanitizer_->Text(text, frames_.back().label);
  output_.Push('"');
  WriteEscaped(sanitized);
  std::memcpy(output_.Extend(2), "\",", 2);
}

void Renderer::WriteHead(std::string_view text) {
  const std::string_view head = WholeWordsBefore(text, cut_.offset);
  if (!head.empty() || frames_.size() == 1) {
    WriteValue(head);
  } else if (frames_.back().closer == '}') {
    output_.Truncate(member_start_);
  }
  Stop();
}

void Renderer::Stop() {
  while (frames_.size() > 1) Close();
  stopped_ = true;
}

}  // namespace airlock::text
