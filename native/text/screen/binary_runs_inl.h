// The inner loops of binary_runs.cc. Those over plain arrays are written for the compiler to vectorise.

// Decodes up to the first byte that is not base64, or to the last group of four before it, and gives how many it read.
// Writes up to a block's worth past the result.
inline uint32_t DecodeBase64Groups(const uint8_t* text, uint8_t* out) {
  // By the high nibble: digits, capitals and small letters.
  static constexpr uint8_t kChange[16] = {0, 0, 0, 52 - '0', 256 - 'A', 256 - 'A', 256 + 26 - 'a', 256 + 26 - 'a'};
  // By the low nibble, in one row each.
  static constexpr uint8_t kSignChange[16] = {0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 62 - '+', 0, 62 - '-', 0, 63 - '/'};
  static constexpr uint8_t kUnderscoreChange[16] = {0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 63 - ('_' - 'A')};
  static constexpr uint8_t kSignRow[16] = {0, 0, 0xFF}, kUnderscoreRow[16] = {0, 0, 0, 0, 0, 0xFF};
  for (uint32_t read = 0;; read += 64, out += 48) {
    const Block bytes = Block::Load(text + read);
    const uint64_t plain = (bytes | Block::Splat(0x20)).InRange('a', 'z') | bytes.InRange('0', '9');
    const uint64_t signs = bytes.Equal('+') | bytes.Equal('-') | bytes.Equal('/') | bytes.Equal('_');
    const Block column = bytes.LowNibbles(), row = bytes.HighNibbles();
    const Block of_signs = (column.Lookup(kSignChange) & row.Lookup(kSignRow)) |
                           (column.Lookup(kUnderscoreChange) & row.Lookup(kUnderscoreRow));
    alignas(64) uint32_t groups[16];
    (bytes + row.Lookup(kChange) + of_signs).Store(groups);
    for (uint32_t& group : groups) {
      group = (group << 2 & 0xFC) | (group >> 12 & 0x03) | (group << 4 & 0xF000) | (group >> 10 & 0x0F00) |
              (group << 6 & 0xC00000) | (group >> 8 & 0x3F0000);
    }
    Block::Load(groups).StoreCompressed(0x7777777777777777, out);
    const auto count = static_cast<uint32_t>(std::countr_one(plain | signs));
    if (count < 64) return read + count / 4 * 4;
  }
}

// Zero if the first seven bytes of a big-endian word could be from the middle of UTF-8 text.
AIRLOCK_INLINE uint64_t FaultsAsText(uint64_t bytes) {
  constexpr uint64_t kHigh = 0x8080808080808000;
  const uint64_t high = bytes & kHigh, leads = high & bytes << 1, continuations = high ^ leads;
  const uint64_t long_leads = leads & bytes << 2, expected = (leads >> 8 | long_leads >> 16) & kHigh;
  const uint64_t printable = (bytes | bytes << 1 | bytes << 2) & kHigh;
  const uint64_t in_white_space_row = (bytes << 4 & ~(bytes << 3)) & kHigh;
  return ((continuations ^ expected) << 16) | (expected & ~continuations) | ((printable | in_white_space_row) ^ kHigh);
}

// Tries `count` probes, at most 64, at every shift at once.
inline text::ProbeResults ProbeForText(const uint8_t* bytes, uint32_t count) {
  static constexpr uint64_t kShifts[] = {0, 2, 4, 6};
  text::ProbeResults passed{};
  while (count-- > 0) {
    const uint64_t probe = SwapBytes(LoadWord<uint64_t>(bytes + count * text::kProbeStride));
    for (size_t i = 0; i < passed.size(); ++i) {
      const uint64_t faults = FaultsAsText(probe << kShifts[i]);
      passed[i] = passed[i] << 1 | ((faults - 1) & ~faults) >> 63;
    }
  }
  return passed;
}
