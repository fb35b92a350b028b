// Writes a document again as compact JSON, with every key and string sanitized and every number as it was written.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include "json/growable.h"
#include "json/handler.h"
#include "text/render_sanitizer.h"
#include "text/screener.h"

namespace airlock::text {

// A place in a document's strings, counted as a Finding counts.
struct Cut {
  uint32_t index = UINT32_MAX;
  uint32_t offset = 0;
};

// A handler for json::Parser. Every value is followed by a comma, which the end of its container takes back.
class Renderer : public json::Handler {
 public:
  // `screener` may be null. Nothing from `cut` on is written, except the brackets that close what came before.
  void Reset(Sanitizer& sanitizer, Screener* screener, Cut cut = {});
  // Good until the next Reset or Release.
  std::string_view output() const { return output_.view().substr(0, output_.size() - 1); }
  void Release();

  AIRLOCK_INLINE void BeginObject() { Open('{', '}'); }
  AIRLOCK_INLINE void BeginArray() { Open('[', ']'); }
  AIRLOCK_INLINE void EndObject() { Close(); }
  AIRLOCK_INLINE void EndArray() { Close(); }
  void Key(std::string_view key);
  void String(std::string_view text);
  AIRLOCK_INLINE void Literal(std::string_view word) {
    if (!stopped_) WriteWord(word);
  }
  AIRLOCK_INLINE json::Problem Number(const json::NumberToken& number) {
    const bool is_named = frames_.back().label > Label::kReference;
    if (!stopped_ && !(is_named && WritePseudonym(number.text))) WriteWord(number.text);
    return json::Problem::kNone;
  }

 private:
  struct Frame {
    uint32_t members;
    // What the next value is. An array, or a key such as "number", leaves that to the key above.
    Label label;
    Label outer_label;
    char closer;
  };
  // A key that needed no change, by its place in the output. Records repeat their keys, so most are met again.
  struct KnownKey {
    uint32_t start;
    uint16_t size;
    Label label;
  };

  AIRLOCK_INLINE void Open(char opener, char closer) {
    if (stopped_) return;
    output_.Push(opener);
    const Label label = frames_.back().label;
    Frame& frame = *frames_.Extend(1);
    frame.members = 0;
    frame.label = frame.outer_label = label;
    frame.closer = closer;
  }
  AIRLOCK_INLINE void Close() {
    if (stopped_) return;
    if (output_.back() == ',') output_.Pop();
    char* const to = output_.Extend(2);
    to[0] = frames_.back().closer;
    to[1] = ',';
    frames_.Pop();
  }
  AIRLOCK_INLINE void WriteWord(std::string_view padded) {
    char* const to = output_.Extend(padded.size() + 1);
    json::CopyPadded(to, padded.data(), padded.size());
    to[padded.size()] = ',';
  }

  Label WriteNewKey(std::string_view key, KnownKey& known);
  bool WritePseudonym(std::string_view digits);
  void Write(std::string_view text);
  void WriteEscaped(const Sanitizer::Result& sanitized);
  void WriteValue(std::string_view text);
  void WriteHead(std::string_view text);
  void Stop();

  Sanitizer* sanitizer_ = nullptr;
  Screener* screener_ = nullptr;
  Cut cut_;
  uint32_t strings_seen_ = 0;
  size_t member_start_ = 0;
  bool stopped_ = false;
  std::array<KnownKey, 128> known_keys_;
  json::Growable<char> output_;
  json::Growable<Frame> frames_;
};

}  // namespace airlock::text
