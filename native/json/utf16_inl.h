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

// Reads and writes up to a block's worth past the ends.
static char* NarrowUtf16(const char16_t* at, const char16_t* end, char* out) {
  while (at < end) {
    const size_t size = std::min(static_cast<size_t>(end - at), Block::kSize);
    const Block block = Block::LoadNarrowed(at);
    block.Store(out);
    const uint64_t non_ascii = block.NonAscii() & Block::First(size);
    if (non_ascii == 0) {
      at += size;
      out += size;
      continue;
    }
    const int ascii_size = std::countr_zero(non_ascii);
    at += ascii_size;
    out += ascii_size;
    do {
      out += json::WriteUtf8(json::ReadCharacter(at, end), out);
    } while (at < end && (LoadWord<uint64_t>(at) & 0xFF80FF80FF80FF80) != 0);
  }
  return out;
}
