// Compiled once per kernel.

// The position of the first byte that a JSON string cannot hold as it is, from `start` on; otherwise the size.
inline size_t FindEscape(std::string_view text, size_t start) {
  for (; start < text.size(); start += Block::kSize) {
    const size_t left = text.size() - start;
    const char* from = text.data() + start;
    // The zeros that fill a partial block stop the search at the size.
    const Block block = left >= Block::kSize ? Block::Load(from) : Block::LoadPartial(from, left);
    const uint64_t found = block.AtMost(0x1F) | block.Equal('"') | block.Equal('\\');
    if (found != 0) return start + static_cast<size_t>(std::countr_zero(found));
  }
  return text.size();
}
