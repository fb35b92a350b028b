#include "text/render.h"

#include <array>
#include <cstring>
#include <string>

#include "json/escape.h"
#include "text/redact_chars.h"

namespace airlock::text {
namespace {

using namespace chars;

// Cleaning leaves no control character that needs the long form.
constexpr auto kEscapeLetters = [] {
  std::array<char, 128> letters{};
  for (size_t i = 0; i < json::kShortEscaped.size(); ++i) {
    letters[static_cast<uint8_t>(json::kShortEscaped[i])] = json::kShortEscapeLetters[i];
  }
  return letters;
}();

constexpr std::string_view kPositionPrefix = " {key ";

bool EndsWithPosition(std::string_view key) {
  return key.ends_with('}') && key.substr(0, SkipBack(key, key.size() - 1, IsDigit)).ends_with(kPositionPrefix);
}

// Half a word could be half of an identifier, which redaction would no longer recognise.
std::string_view WholeWordsBefore(std::string_view text, size_t offset) {
  const auto is_in_word = [](char c) { return c > ' ' && c < '\x7F'; };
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

  const Sanitizer::Result sanitized = sanitizer_->Text(key, {});
  Frame& frame = frames_.back();
  output_.Push('"');
  frame.key.start = static_cast<uint32_t>(output_.size());
  WriteEscaped(sanitized);
  frame.key.size = static_cast<uint32_t>(output_.size()) - frame.key.start;
  // Keys stay distinct without a table: those left alone end in no position, and all others in their own.
  if (sanitized.changed || EndsWithPosition(key)) {
    Write(kPositionPrefix);
    Write(std::to_string(frame.members) + '}');
  }
  ++frame.members;
  std::memcpy(output_.Extend(2), "\":", 2);
}

void Renderer::String(std::string_view text) {
  if (stopped_) return;
  if (strings_seen_++ == cut_.index) return WriteHead(text);
  if (screener_ != nullptr) screener_->Add(text, StringKind::kValue);
  WriteValue(text);
}

json::Problem Renderer::Number(const json::NumberToken& number) {
  if (stopped_) return json::Problem::kNone;
  const std::string_view pseudonym = number.is_integer() ? sanitizer_->Integer(number.text, CurrentKey()) : "";
  if (pseudonym.empty()) {
    WriteWord(number.text);
  } else {
    Write("\"");
    Write(pseudonym);
    Write("\",");
  }
  return json::Problem::kNone;
}

KeyLabel Renderer::CurrentKey() const {
  const auto text_of = [this](Span span) { return std::string_view(output_.begin() + span.start, span.size); };
  return {text_of(frames_.back().key), text_of(frames_.back().outer_key)};
}

void Renderer::Write(std::string_view text) { std::memcpy(output_.Extend(text.size()), text.data(), text.size()); }

void Renderer::WriteEscaped(const Sanitizer::Result& sanitized) {
  const std::string_view text = sanitized.text;
  size_t copied = 0;
  ForEachMark(sanitized.escapes, &Marks::escapes, [&](size_t position) {
    output_.AppendPadded(text.data() + copied, position - copied);
    char* const to = output_.Extend(2);
    to[0] = '\\';
    to[1] = kEscapeLetters[static_cast<uint8_t>(text[position])];
    copied = position + 1;
  });
  output_.AppendPadded(text.data() + copied, text.size() - copied);
}

void Renderer::WriteValue(std::string_view text) {
  const Sanitizer::Result sanitized = sanitizer_->Text(text, CurrentKey());
  output_.Push('"');
  WriteEscaped(sanitized);
  std::memcpy(output_.Extend(2), "\",", 2);
}

void Renderer::WriteHead(std::string_view text) {
  const std::string_view head = WholeWordsBefore(text, cut_.offset);
  if (!head.empty() || frames_.size() == 1) {
    WriteValue(head);
  } else if (frames_.back().closer == '}') {
    output_.Truncate(frames_.back().key.start - 1);
  }
  Stop();
}

void Renderer::Stop() {
  while (frames_.size() > 1) Close();
  stopped_ = true;
}

}  // namespace airlock::text
