// Recognises a quotation from the caller's own instructions, whatever its case, spacing and punctuation.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

namespace airlock::text {

class EchoIndex {
 public:
  explicit EchoIndex(std::string_view instructions);

  // Whether these folded letters start as some word of the instructions does, for about seven words.
  bool Quotes(const uint8_t* letters) const;

 private:
  uint64_t Hash(const uint8_t* letters) const;
  size_t SlotOf(uint64_t hash) const;

  uint32_t window_ = 0;
  std::vector<uint64_t> slots_;  // Open addressing; 0 is free.
};

}  // namespace airlock::text
