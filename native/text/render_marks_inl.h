// The marking pass, compiled once per kernel.

// Bit i answers for byte i - `distance`, which may lie in the block before.
AIRLOCK_INLINE uint64_t Behind(uint64_t mask, uint64_t previous, unsigned distance) {
  return mask << distance | previous >> (64 - distance);
}

// The first two bytes of the invisible characters, and of a few rare others. For each nibble, the values it may have.
inline constexpr std::string_view kInvisibleStarts[8][4] = {{"C", "2", "89", "0123456789ABCDEF"},
                                                            {"C", "2D", "8A", "DF"},
                                                            {"D", "8", "9", "C"},
                                                            {"E", "1", "89A", "05EF"},
                                                            {"E", "2", "8", "01"},
                                                            {"E", "3", "8", "5"},
                                                            {"E", "F", "B", "89ABDEF"},
                                                            {"F", "03", "9A", "0BCD"}};

// By place and value of a nibble, a bit for each of those rows that allows it.
inline constexpr auto kRowsOfNibble = [] {
  std::array<std::array<uint8_t, 16>, 4> rows{};
  for (size_t row = 0; row < 8; ++row) {
    for (size_t place = 0; place < 4; ++place) {
      for (const char digit : kInvisibleStarts[row][place]) {
        rows[place][static_cast<size_t>(digit <= '9' ? digit - '0' : digit - 'A' + 10)] |=
            static_cast<uint8_t>(1 << row);
      }
    }
  }
  return rows;
}();

// Two bytes are enough to keep ordinary Arabic, Japanese and emoji off the slow path.
AIRLOCK_INLINE uint64_t MayBeInvisible(const Block& first, const Block& second) {
  return (first.HighNibbles().Lookup(kRowsOfNibble[0].data()) & first.LowNibbles().Lookup(kRowsOfNibble[1].data()) &
          second.HighNibbles().Lookup(kRowsOfNibble[2].data()) & second.LowNibbles().Lookup(kRowsOfNibble[3].data()))
      .NonZero();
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

AIRLOCK_INLINE uint64_t FindHidden(std::string_view source, size_t start, const Block& block, uint64_t controls) {
  uint64_t hidden = block.Equal(0x7F);
  if (controls != 0) hidden |= controls & ~(block.InRange('\t', '\n') | block.Equal('\r'));
  return block.NonAscii() == 0 ? hidden : hidden | MayBeInvisible(block, LoadAt(source, start + 1));
}

inline text::ByteMarks MarkHidden(std::string_view source, text::ByteMarks* marks) {
  uint64_t all = 0;
  for (size_t start = 0; start < source.size(); start += Block::kSize) {
    const Block block = LoadAt(source, start);
    all |= marks++->hidden = FindHidden(source, start, block, block.AtMost(0x1F) & Block::First(source.size() - start));
  }
  return {all, 0, 0};
}

inline text::ByteMarks Mark(std::string_view source, text::ByteMarks* marks) {
  text::ByteMarks all{};
  AnchorMasks previous;
  for (size_t start = 0; start < source.size(); start += Block::kSize) {
    const Block block = LoadAt(source, start);
    const uint64_t controls = block.AtMost(0x1F) & Block::First(source.size() - start);
    const text::ByteMarks found{FindHidden(source, start, block, controls), FindAnchors(block, previous),
                                controls | block.Equal('"') | block.Equal('\\')};
    *marks++ = found;
    all = {all.hidden | found.hidden, all.anchors | found.anchors, all.escapes | found.escapes};
  }
  return all;
}
