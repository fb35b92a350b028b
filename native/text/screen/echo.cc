#include "text/screen/echo.h"

#include <algorithm>
#include <bit>
#include <string>

#include "simd/platform.h"
#include "text/screen/words.h"
#include "text/screener.h"

namespace airlock::text {

EchoIndex::EchoIndex(std::string_view instructions) {
  // In letters. Shorter instructions than the shortest would be echoed by chance.
  constexpr uint32_t kWindow = 32, kShortestWindow = 16;
  const std::string padded = std::string(instructions) + std::string(kTextPadding, '\0');
  Words words;
  words.Split(reinterpret_cast<const uint8_t*>(padded.data()), static_cast<uint32_t>(instructions.size()));
  const uint32_t letters = words.starts[words.count];
  window_ = std::clamp(letters / 8 * 8, kShortestWindow, kWindow);
  slots_.resize(std::bit_ceil(8 * size_t{words.count} + 1));
  for (uint32_t word = 0; words.starts[word] + window_ <= letters; ++word) {
    const uint64_t hash = Hash(&words.letters[words.starts[word]]);
    slots_[SlotOf(hash)] = hash;
  }
}

bool EchoIndex::Quotes(const uint8_t* letters) const { return slots_[SlotOf(Hash(letters))] != 0; }

uint64_t EchoIndex::Hash(const uint8_t* letters) const {
  uint64_t hash = 0;
  for (uint32_t at = 0; at < window_; at += 8) {
    hash = (std::rotl(hash, 29) ^ LoadWord<uint64_t>(letters + at)) * 0x9E3779B97F4A7C15;
  }
  return hash | 1;
}

size_t EchoIndex::SlotOf(uint64_t hash) const {
  const size_t mask = slots_.size() - 1;
  size_t slot = static_cast<size_t>(hash >> 32) & mask;
  while (slots_[slot] != 0 && slots_[slot] != hash) slot = (slot + 1) & mask;
  return slot;
}

std::shared_ptr<const EchoIndex> IndexInstructions(std::string_view instructions) {
  return std::make_shared<const EchoIndex>(instructions);
}

}  // namespace airlock::text
