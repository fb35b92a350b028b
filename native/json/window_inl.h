// UTF-8 is checked by the method of Keiser and Lemire ("Validating UTF-8 in less than one instruction per byte", 2021):
// three nibbles of each pair of bytes name the faults that the pair may have, and a fault named by all three is real.
AIRLOCK_INLINE bool HasUtf8Fault(const char* at, const Block& bytes) {
  const Block previous = Block::Load(at - 1);
  const Block faults = previous.HighNibbles().Lookup(json::kPairFaults.first_high) &
                       previous.LowNibbles().Lookup(json::kPairFaults.first_low) &
                       bytes.HighNibbles().Lookup(json::kPairFaults.second_high);
  // Two continuations in a row are required, not a fault, two bytes after E0 or more and three after F0 or more.
  const Block required =
      Block::Load(at - 2).SaturatingSub(0xE0 - 0x80) | Block::Load(at - 3).SaturatingSub(0xF0 - 0x80);
  return (faults ^ (required & Block::Splat(0x80))).NonZero() != 0;
}

// Includes the zero at `size`, which ends every search and shows up a character that was cut short.
static json::Classification Classify(const char* bytes, size_t size, json::Window::Bitmaps& bitmaps) {
  // Only a whitespace byte finds itself here by its low nibble.
  static constexpr uint8_t kWhitespace[16] = {' ', 0, 0, 0, 0, 0, 0, 0, 0, '\t', '\n', 0, 0, '\r', 0, 0};
  uint64_t any_non_ascii = 0, previous_non_ascii = 0;
  for (size_t index = 0; index <= size / Block::kSize; ++index) {
    const char* const at = bytes + index * Block::kSize;
    const Block block = Block::Load(at);
    bitmaps.string_stops[index] = block.Equal('"') | block.Equal('\\') | block.AtMost(0x1F);
    bitmaps.not_whitespace[index] = ~block.Equal(block.LowNibbles().Lookup(kWhitespace));
    const uint64_t non_ascii = block.NonAscii();
    if ((non_ascii | previous_non_ascii >> 61) != 0 && HasUtf8Fault(at, block)) return {false, at};
    any_non_ascii |= non_ascii;
    previous_non_ascii = non_ascii;
  }
  return {any_non_ascii == 0, nullptr};
}
