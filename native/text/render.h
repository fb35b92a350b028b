// Writes a document again as compact JSON, with every key and string sanitized and every number as it was written.
#pragma once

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

  AIRLOCK_INLINE void BeginObject() { Open('{', {}, frames_.back().key, '}'); }
  AIRLOCK_INLINE void BeginArray() { Open('[', frames_.back().key, frames_.back().outer_key, ']'); }
  AIRLOCK_INLINE void EndObject() { Close(); }
  AIRLOCK_INLINE void EndArray() { Close(); }
  void Key(std::string_view key);
  void String(std::string_view text);
  AIRLOCK_INLINE void Literal(std::string_view word) {
    if (!stopped_) WriteWord(word);
  }
  json::Problem Number(const json::NumberToken& number);

 private:
  // A part of the output.
  struct Span {
    uint32_t start = 0;
    uint32_t size = 0;
  };
  struct Frame {
    // The two keys nearest above the next value. An array passes its own on to its elements.
    Span key;
    Span outer_key;
    uint32_t members;
    char closer;
  };

  AIRLOCK_INLINE void Open(char opener, Span key, Span outer_key, char closer) {
    if (stopped_) return;
    output_.Push(opener);
    frames_.Push({key, outer_key, 0, closer});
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

  KeyLabel CurrentKey() const;
  void Write(std::string_view text);
  void WriteEscaped(const Sanitizer::Result& sanitized);
  void WriteValue(std::string_view text);
  void WriteHead(std::string_view text);
  void Stop();

  Sanitizer* sanitizer_ = nullptr;
  Screener* screener_ = nullptr;
  Cut cut_;
  uint32_t strings_seen_ = 0;
  bool stopped_ = false;
  json::Growable<char> output_;
  json::Growable<Frame> frames_;
};

}  // namespace airlock::text
