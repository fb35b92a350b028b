// Compiled once per kernel.

// The position of the first byte that a JSON string cannot hold as it is, from `start` on; otherwise the size.
// The text must be padded.
inline size_t FindEscape(std::string_view text, size_t start) {
  for (; start < text.size(); start += Block::kSize) {
    const Block block = Block::Load(text.data() + start);
    const uint64_t found = block.AtMost(0x1F) | block.Equal('"') | block.Equal('\\');
    if (found != 0) return std::min(text.size(), start + static_cast<size_t>(std::countr_zero(found)));
  }
  return text.size();
}
