// The marking pass, compiled once per kernel.

// Bit i answers for byte i - `distance`, which may lie in the block before.
AIRLOCK_INLINE uint64_t Behind(uint64_t mask, uint64_t previous, unsigned distance) {
  return mask << distance | previous >> (64 - distance);
}

// Bit i answers for byte i + 1. The last byte's neighbour is in the next block, so it is taken to match.
AIRLOCK_INLINE uint64_t Next(uint64_t mask) { return mask >> 1 | uint64_t{1} << 63; }

// By its first two bytes, which keeps ordinary Arabic, Japanese and emoji off the slow path.
AIRLOCK_INLINE uint64_t MayBeInvisible(const Block& block) {
  const uint64_t second_85 = Next(block.Equal(0x85));
  return (block.Equal(0xC2) & Next(block.InRange(0x80, 0x9F) | block.Equal(0xAD))) |
         (block.Equal(0xCD) & Next(block.Equal(0x8F))) | (block.Equal(0xD8) & Next(block.Equal(0x9C))) |
         (block.Equal(0xE1) & (second_85 | Next(block.InRange(0x9E, 0xA0)))) |
         (block.Equal(0xE2) & Next(block.InRange(0x80, 0x81))) | (block.Equal(0xE3) & second_85) |
         (block.Equal(0xEF) & Next(block.InRange(0xB8, 0xBF) & ~block.Equal(0xBC))) |
         (block.Equal(0xF0) & Next(block.InRange(0x9B, 0x9D))) | block.Equal(0xF3);
}

// The bytes that end sixteen in a row, by doubling: 2, 4, 8, 16.
AIRLOCK_INLINE uint64_t EndsLongRun(uint64_t run, uint64_t previous) {
  for (unsigned distance = 1; distance < text::kLongRun; distance *= 2) {
    run &= Behind(run, previous, distance);
    previous &= previous << distance;
  }
  return run;
}

// What the anchors of one block need to know about the block before it.
struct AnchorMasks {
  uint64_t digits = 0, dashes = 0, tokens = 0, long_runs = 0, scheme_third_last = 0, scheme_last = 0;
};

AIRLOCK_INLINE uint64_t FindAnchors(const Block& block, AnchorMasks& previous) {
  const Block lower = block | Block::Splat(0x20);
  AnchorMasks now;
  now.digits = block.InRange('0', '9');
  now.dashes = block.Equal('-');
  now.tokens = now.digits | now.dashes | lower.InRange('a', 'z') | block.Equal('_');
  now.long_runs = EndsLongRun(now.tokens, previous.tokens);
  // "Bearer " and "Basic " are known by their last and third-last letters, which few other words share.
  now.scheme_third_last = lower.InRange('r', 's');
  now.scheme_last = lower.Equal('r') | lower.Equal('c');

  const uint64_t anchors = (now.digits & ~Behind(now.digits, previous.digits, 1)) |
                           (now.long_runs & ~Behind(now.long_runs, previous.long_runs, 1)) |
                           (block.Equal(' ') & Behind(now.scheme_last, previous.scheme_last, 1) &
                            Behind(now.scheme_third_last, previous.scheme_third_last, 3)) |
                           (block.Equal('B') & Behind(now.dashes, previous.dashes, 1)) | block.Equal('@') |
                           block.Equal(':') | block.Equal('=');
  previous = now;
  return anchors;
}

AIRLOCK_INLINE Block LoadAt(std::string_view source, size_t start) {
  const size_t left = source.size() - start;
  return left >= Block::kSize ? Block::Load(source.data() + start) : Block::LoadPartial(source.data() + start, left);
}

AIRLOCK_INLINE uint64_t FindHidden(const Block& block, uint64_t controls) {
  uint64_t hidden = block.Equal(0x7F);
  if (controls != 0) hidden |= controls & ~(block.InRange('\t', '\n') | block.Equal('\r'));
  return block.NonAscii() == 0 ? hidden : hidden | MayBeInvisible(block);
}

inline text::ByteMarks MarkHidden(std::string_view source, text::ByteMarks* marks) {
  uint64_t all = 0;
  for (size_t start = 0; start < source.size(); start += Block::kSize) {
    const Block block = LoadAt(source, start);
    all |= marks++->hidden = FindHidden(block, block.AtMost(0x1F) & Block::First(source.size() - start));
  }
  return {all, 0, 0};
}

inline text::ByteMarks Mark(std::string_view source, text::ByteMarks* marks) {
  text::ByteMarks all{};
  AnchorMasks previous;
  for (size_t start = 0; start < source.size(); start += Block::kSize) {
    const Block block = LoadAt(source, start);
    const uint64_t controls = block.AtMost(0x1F) & Block::First(source.size() - start);
    const text::ByteMarks found{FindHidden(block, controls), FindAnchors(block, previous),
                                controls | block.Equal('"') | block.Equal('\\')};
    *marks++ = found;
    all = {all.hidden | found.hidden, all.anchors | found.anchors, all.escapes | found.escapes};
  }
  return all;
}
