// Words::Split for one kernel.

// Finds runs of set bits in a stream of masks.
class RunFinder {
 public:
  // The bits that end a run of 20.
  AIRLOCK_INLINE uint64_t Next(uint64_t one) {
    const uint64_t two = one & (one << 1 | one_ >> 63);
    const uint64_t four = two & (two << 2 | two_ >> 62);
    const uint64_t eight = four & (four << 4 | four_ >> 60);
    const uint64_t twenty = eight & (eight << 8 | eight_ >> 56) & (four << 16 | four_ >> 48);
    one_ = one, two_ = two, four_ = four, eight_ = eight;
    return twenty;
  }

 private:
  uint64_t one_ = 0, two_ = 0, four_ = 0, eight_ = 0;
};

// The same folding as CharacterTable() gives ASCII letters and digits.
AIRLOCK_INLINE Block FoldAscii(const Block& bytes) {
  static constexpr uint8_t kDigitChange[16] = {'0' ^ 'o', '1' ^ 'i', 0, '3' ^ 'e', '4' ^ 'a', '5' ^ 's', 0, '7' ^ 't'};
  static constexpr uint8_t kDigitRow[16] = {0, 0, 0, 0xFF};
  static constexpr uint8_t kEllChange[16] = {0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 'l' ^ 'i'};
  static constexpr uint8_t kEllRow[16] = {0, 0, 0, 0, 0, 0, 0xFF};
  const Block lower = bytes | Block::Splat(0x20);
  const Block column = lower.LowNibbles(), row = lower.HighNibbles();
  return lower ^ (column.Lookup(kDigitChange) & row.Lookup(kDigitRow)) ^
         (column.Lookup(kEllChange) & row.Lookup(kEllRow));
}

class Splitter {
 public:
  explicit Splitter(text::Words& words)
      : text_(words.text),
        folded_(words.folded.get()),
        letters_(words.letters.get()),
        starts_(words.starts.get()),
        sources_(words.sources.get()) {}

  AIRLOCK_INLINE void Run(text::Words& words) {
    const uint32_t size = words.text_size;
    // A pass of its own, because a load that straddles two recent stores would wait for both.
    for (uint32_t at = 0; at < size + 64; at += 64) FoldAscii(Block::Load(text_ + at)).Store(folded_ + at);
    for (base_ = 0; base_ < size; base_ += 64) {
      const Block bytes = Block::Load(text_ + base_);
      Classify(bytes, words.escapes[base_ / 64], words.runs[base_ / 64]);
      const uint64_t wide = bytes.NonAscii();
      if (wide == 0) {
        AddAscii(0, 64);
      } else {
        AddMixed(wide, bytes.InRange(0x80, 0xBF));
      }
      words.unusual[base_ / 64] = unusual_;
    }
    words.count = count_;
    starts_[count_] = size_;
    sources_[count_] = size;
    Block::Splat(0).Store(letters_ + size_);
  }

 private:
  AIRLOCK_INLINE void Classify(const Block& bytes, uint64_t& escapes, uint64_t& runs) {
    const uint64_t lower = bytes.InRange('a', 'z'), upper = bytes.InRange('A', 'Z'), digit = bytes.InRange('0', '9');
    const uint64_t alphanumeric = lower | upper | digit, backslash = bytes.Equal('\\');
    // JSON inside a string spells its line breaks out.
    spelled_out_ = (backslash << 1 | backslash_ >> 63) & (bytes.Equal('n') | bytes.Equal('t'));
    ascii_letters_ = alphanumeric & ~spelled_out_;
    // After a digit, "5Ignore" has a hump and "W1RE" has none.
    const uint64_t before_lower = Block::Load(text_ + base_ + 1).InRange('a', 'z');
    humps_ = upper & ((lower << 1 | lower_ >> 63) | ((digit << 1 | digit_ >> 63) & before_lower));
    backslash_ = backslash, lower_ = lower, digit_ = digit;
    unusual_ = (bytes.AtMost(0x1F) & ~bytes.InRange('\t', '\r')) | bytes.Equal(0x7F);
    escapes = bytes.InRange('%', '&') | (backslash & ~(spelled_out_ >> 1));

    const uint64_t hex = digit | (bytes | Block::Splat(0x20)).InRange('a', 'f');
    const uint64_t base64 = alphanumeric | bytes.Equal('+') | bytes.Equal('/') | bytes.Equal('-') | bytes.Equal('_');
    // Base64 of text has capitals close together. Paths, names and UUIDs seldom do.
    uint64_t near_upper = upper & (upper << 1 | upper << 2);
    const uint64_t carried = close_capitals_ >> 40 != 0 ? Block::First(20) : 0;
    close_capitals_ = near_upper;
    near_upper |= near_upper << 1, near_upper |= near_upper << 2, near_upper |= near_upper << 4;
    near_upper |= near_upper << 8 | carried;
    const uint64_t in_base64 = base64_runs_.Next(base64) & near_upper, in_hex = hex_runs_.Next(hex);
    const uint64_t pair = hex & hex >> 1 & ~alphanumeric >> 2, two_pairs = pair & pair >> 3;
    runs = (in_base64 & ~(in_base64 << 1)) | (in_hex & ~(in_hex << 1)) | (two_pairs & two_pairs >> 6 & two_pairs >> 12);
  }

  // Adds the bytes of the block from `first` up to `end`, which are all ASCII.
  AIRLOCK_INLINE void AddAscii(uint32_t first, uint32_t end) {
    const uint64_t letters = (ascii_letters_ & Block::First(end)) >> first;
    uint64_t starts = letters & (~(letters << 1 | in_word_) | humps_ >> first);
    const uint32_t source = base_ + first;
    // Each copy runs past its word, and the next one overwrites the excess.
    Block::Load(folded_ + source).Store(letters_ + size_);
    uint64_t long_word = letters & letters >> 1;
    long_word &= long_word >> 2, long_word &= long_word >> 4, long_word &= long_word >> 8;
    for (; starts != 0; starts &= starts - 1) {
      const uint32_t from = source + static_cast<uint32_t>(std::countr_zero(starts));
      const uint32_t to = size_ + static_cast<uint32_t>(std::popcount(letters & ~starts & (starts - 1)));
      starts_[count_] = to;
      sources_[count_++] = from;
      std::memcpy(letters_ + to, folded_ + from, 16);
      if (long_word != 0) [[unlikely]]
        Block::Load(folded_ + from).Store(letters_ + to);
    }
    size_ += static_cast<uint32_t>(std::popcount(letters));
    in_word_ = static_cast<uint32_t>(letters >> (end - first - 1) & 1);
  }

  AIRLOCK_INLINE void AddMixed(uint64_t wide, uint64_t continuations) {
    unusual_ |= wide & (Block::Load(text_ + base_ + 1) | Block::Splat(0x20)).InRange('a', 'z');
    // Masks pay off from eight ASCII bytes in a row. They also know of humps and spelled-out line breaks.
    uint64_t near_wide = wide | wide >> 1;
    near_wide |= near_wide >> 2, near_wide |= near_wide >> 4;
    uint64_t by_mask = ~near_wide;
    by_mask |= by_mask << 1, by_mask |= by_mask << 2, by_mask |= by_mask << 4;
    by_mask |= humps_ | spelled_out_;
    for (uint32_t at = 0; at < 64;) {
      const auto first = static_cast<uint32_t>(std::countr_zero(by_mask >> at << at));
      AddCharacters(~continuations >> at << at & Block::First(first));
      if (first == 64) return;
      at = first + static_cast<uint32_t>(std::countr_one(by_mask >> first));
      AddAscii(first, at);
    }
  }

  // Without branches on the kind of character, which would be mispredicted twice a word.
  AIRLOCK_INLINE void AddCharacters(uint64_t places) {
    using text::CharacterKind;
    // By a character's first four bits: its payload among four big-endian bytes, and the bits that follow it.
    static constexpr uint32_t kOne = 0x7F000000;
    static constexpr uint32_t kPayloads[16] = {kOne, kOne, kOne, kOne, kOne,       kOne,       kOne,       kOne,
                                               0,    0,    0,    0,    0x1F3F0000, 0x1F3F0000, 0x0F3F3F00, 0x073F3F3F};
    static constexpr uint8_t kExcess[16] = {18, 18, 18, 18, 18, 18, 18, 18, 0, 0, 0, 0, 12, 12, 6, 0};
    // By 2 * CharacterKind + in_word: bit 0 is in_word after the character, and bit 1 says that it starts a word.
    static constexpr uint8_t kMoves[20] = {0, 0, 3, 1, 3, 1, 2, 2, 0, 1};
    const uint8_t* const block = text_ + base_;
    size_t count = count_, size = size_, in_word = in_word_;
    for (; places != 0; places &= places - 1) {
      const auto at = static_cast<uint32_t>(std::countr_zero(places));
      const uint32_t bytes = SwapBytes(LoadWord<uint32_t>(block + at)), bits = bytes & kPayloads[bytes >> 28];
      const uint32_t pairs = (bits & 0x00FF00FF) | (bits & 0xFF00FF00) >> 2;
      const char32_t code_point = ((pairs & 0xFFFF) | pairs >> 16 << 12) >> kExcess[bytes >> 28];
      // The rest are rare ideographs, which no rule has, and invisible characters.
      if (code_point >= text::kTabulatedCharacters) [[unlikely]] {
        unusual_ |= uint64_t{1} << at, in_word = 0;
        continue;
      }
      const text::Character& character = table_[code_point];
      const size_t kind = static_cast<size_t>(character.kind), length = character.length;
      if (kind >= static_cast<size_t>(CharacterKind::kInvisible)) [[unlikely]]
        unusual_ |= uint64_t{1} << at;
      const size_t move = kMoves[2 * kind + in_word];
      starts_[count] = static_cast<uint32_t>(size);
      sources_[count] = base_ + at;
      std::memcpy(letters_ + size, character.bytes, 2);
      count += move >> 1, in_word = move & 1, size += length;
    }
    count_ = static_cast<uint32_t>(count), size_ = static_cast<uint32_t>(size),
    in_word_ = static_cast<uint32_t>(in_word);
  }

  const text::Character* const table_ = text::CharacterTable();
  const uint8_t* const text_;
  uint8_t* const folded_;
  uint8_t* const letters_;
  uint32_t* const starts_;
  uint32_t* const sources_;
  uint32_t base_ = 0, count_ = 0, size_ = 0, in_word_ = 0;

  // Of the current block. A hump is a capital that starts a word with no space before it.
  uint64_t ascii_letters_ = 0, humps_ = 0, spelled_out_ = 0, unusual_ = 0;
  // Of the block before.
  uint64_t backslash_ = 0, lower_ = 0, digit_ = 0, close_capitals_ = 0;
  RunFinder base64_runs_, hex_runs_;
};

void SplitWords(text::Words& words) { Splitter(words).Run(words); }
