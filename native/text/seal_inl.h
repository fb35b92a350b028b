// Compiled once per kernel.

// The position of the first '<', or '[' before a capital or a slash, from `start` on; otherwise the size.
inline size_t FindMarkupCandidate(std::string_view json, size_t start) {
  for (; start < json.size(); start += Block::kSize) {
    const size_t left = json.size() - start;
    const char* from = json.data() + start;
    const Block block = left >= Block::kSize ? Block::Load(from) : Block::LoadPartial(from, left);
    const uint64_t before_name = (block.InRange('A', 'Z') | block.Equal('/')) >> 1 | uint64_t{1} << 63;
    const uint64_t found = block.Equal('<') | (block.Equal('[') & before_name);
    if (found != 0) return start + static_cast<size_t>(std::countr_zero(found));
  }
  return json.size();
}
