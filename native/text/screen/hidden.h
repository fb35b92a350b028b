// Finds text that is hidden from a reader or from the rules, and spells it out.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "text/screen/words.h"

namespace airlock::text {

// Offsets are in the text that was searched.
class HiddenTextSink {
 public:
  virtual void Decoded(uint32_t offset, std::string_view text) = 0;
  // The hiding is itself a finding.
  virtual void Concealed(uint32_t offset, bool strong) = 0;

 protected:
  ~HiddenTextSink() = default;
};

// Each looks at what starts in the bytes from `begin` up to `limit`, and may read to the end of the text.
struct HiddenTextSearch {
  const Words& words;
  uint32_t begin, limit;
  HiddenTextSink& sink;
  std::string& scratch;

  void FindInvisibles() const;  // And tags, and look-alikes.
  void FindEscapes() const;     // %69, \x69, \u0069 and &#105;
  void FindBinaryRuns() const;  // Base64 and hex.
};

// Reports the invisible characters in a row from `at`, and gives their end. Unless `is_new`, only what they spell.
uint32_t JudgeInvisibles(std::string_view text, uint32_t at, HiddenTextSink& sink, std::string& scratch,
                         bool is_new = true);

// The value of a hex digit, or 16 or more.
constexpr uint32_t HexValue(uint8_t byte) {
  const auto digit = static_cast<uint8_t>(byte - '0'), letter = static_cast<uint8_t>((byte | 0x20) - 'a');
  return digit < 10 ? digit : letter + 10u;
}

}  // namespace airlock::text
