// Writes up to a block's worth past the end of the result.
static char16_t* WidenUtf8(const uint8_t* at, const uint8_t* end, char16_t* out) {
  while (at < end) {
    const size_t size = std::min(static_cast<size_t>(end - at), Block::kSize);
    const Block block = size == Block::kSize ? Block::Load(at) : Block::LoadPartial(at, size);
    block.StoreWidened(out);
    const uint64_t non_ascii = block.NonAscii();
    if (non_ascii == 0) {
      at += size;
      out += size;
      continue;
    }
    // Scripts that are not Latin go on through single spaces and marks, so only a few ASCII bytes in a row end the run.
    const int ascii_size = std::countr_zero(non_ascii);
    at += ascii_size;
    out += ascii_size;
    do {
      json::DecodeCharacter(at, out);
    } while (end - at >= 4 && (LoadWord<uint32_t>(at) & 0x80808080) != 0);
  }
  return out;
}

// A block's worth of units, with no branch on their sizes: each gets four bytes, and the spare ones are squeezed out.
// Gives null if there is a surrogate.
static AIRLOCK_INLINE char* NarrowMixedBlock(const char16_t* units, char* out) {
  alignas(64) uint32_t spread[Block::kSize];
  uint32_t surrogates = 0;
  for (size_t i = 0; i < Block::kSize; ++i) {
    const uint32_t unit = units[i], last = unit & 0x3F;
    const uint32_t two = 0x80C0 | unit >> 6 | last << 8,
                   three = 0x8080E0 | unit >> 12 | (unit << 2 & 0x3F00) | last << 16;
    const uint32_t wide = unit < 0x800 ? two : three;
    spread[i] = unit < 0x80 ? unit : wide;
    surrogates |= uint32_t{(unit & 0xF800) == 0xD800};
  }
  if (surrogates != 0) return nullptr;
  for (size_t i = 0; i < Block::kSize; i += Block::kSize / 4) {
    const Block bytes = Block::Load(spread + i);
    out += bytes.StoreCompressed(bytes.NonAscii() | 0x1111111111111111, out);
  }
  return out;
}

// Reads and writes up to a block's worth past the ends.
template <bool kEscapes>
static char* NarrowUtf16(const char16_t* at, const char16_t* end, char* out) {
  while (at < end) {
    const size_t size = std::min(static_cast<size_t>(end - at), Block::kSize);
    const Block block = Block::LoadNarrowed(at);
    block.Store(out);
    const uint64_t escaped = kEscapes ? block.Equal('"') | block.Equal('\\') | block.AtMost(0x1F) : 0;
    const uint64_t changed = (block.NonAscii() | escaped) & Block::First(size);
    if (changed == 0) {
      at += size;
      out += size;
      continue;
    }
    if (Vector::kSize > 8 && size == Block::kSize && escaped == 0 && (changed & (changed - 1)) != 0) {
      if (char* const after = NarrowMixedBlock(at, out)) {
        at += size;
        out = after;
        continue;
      }
    }
    const int plain_size = std::countr_zero(changed);
    at += plain_size;
    out += plain_size;
    do {
      out += json::EncodeCharacter<kEscapes>(at, end, out);
    } while (at < end && (LoadWord<uint64_t>(at) & 0xFF80FF80FF80FF80) != 0);
  }
  return out;
}
