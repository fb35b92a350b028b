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
      unusual_ &= Block::First(size - base_);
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
    humps_ = upper & ((lower | digit) << 1 | not_upper_ >> 63);
    backslash_ = backslash, not_upper_ = lower | digit;
    unusual_ = (bytes.AtMost(0x1F) & ~bytes.InRange('\t', '\r')) | bytes.Equal(0x7F);
    escapes = bytes.InRange('%', '&') | (backslash & ~(spelled_out_ >> 1));

    const uint64_t hex = digit | (bytes | Block::Splat(0x20)).InRange('a', 'f');
    const uint64_t base64 = alphanumeric | bytes.Equal('+') | bytes.Equal('/') | bytes.Equal('-') | bytes.Equal('_');
    // Base64 of text is full of capitals. Paths, names and UUIDs seldom have any.
    const uint64_t near_upper = upper | upper << 1 | upper << 2 | upper << 3 | upper << 4 | upper << 5 | upper << 6;
    const uint64_t in_run = (base64_runs_.Next(base64) & near_upper) | hex_runs_.Next(hex);
    const uint64_t pair = hex & hex >> 1 & ~alphanumeric >> 2, two_pairs = pair & pair >> 3;
    runs = (in_run & ~(in_run << 1)) | (two_pairs & two_pairs >> 6 & two_pairs >> 12);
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
      if (long_word != 0) Block::Load(folded_ + from).Store(letters_ + to);
    }
    size_ += static_cast<uint32_t>(std::popcount(letters));
    in_word_ = static_cast<uint32_t>(letters >> (end - first - 1) & 1);
  }

  AIRLOCK_INLINE void AddMixed(uint64_t wide, uint64_t continuations) {
    constexpr int kFewCharacters = 5;
    uint64_t leads = wide & ~continuations;
    if (std::popcount(leads) > kFewCharacters) {
      for (uint64_t each = ~continuations; each != 0; each &= each - 1) {
        AddCharacter(static_cast<uint32_t>(std::countr_zero(each)));
      }
      return;
    }
    for (uint32_t at = 0; at < 64;) {
      const uint32_t end = static_cast<uint32_t>(std::countr_zero(wide >> at << at));
      if (end > at) AddAscii(at, end);
      if (end < 64 && (leads >> end & 1) != 0) AddCharacter(end);
      at = end + 1;
    }
  }

  // Without branches on the kind of character, which would be mispredicted twice a word.
  AIRLOCK_INLINE void AddCharacter(uint32_t at) {
    using text::CharacterKind;
    static constexpr uint8_t kSizes[16] = {1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 2, 2, 3, 4};
    static constexpr uint8_t kLeadBits[5] = {0, 0x7F, 0x1F, 0x0F, 0x07};
    const uint8_t* bytes = text_ + base_ + at;
    const uint32_t size = kSizes[bytes[0] >> 4];
    const uint32_t bits = uint32_t{bytes[0]} << 18 & uint32_t{kLeadBits[size]} << 18;
    const char32_t code_point =
        (bits | (bytes[1] & 0x3Fu) << 12 | (bytes[2] & 0x3Fu) << 6 | (bytes[3] & 0x3Fu)) >> (24 - 6 * size);
    const text::Character character = text::Describe(code_point, table_);

    const uint32_t length = character.length & ~static_cast<uint32_t>(spelled_out_ >> at & 1);
    const uint32_t is_letter = length != 0, is_syllable = character.kind == CharacterKind::kSyllable;
    starts_[count_] = size_;
    sources_[count_] = base_ + at;
    count_ += is_letter & (~in_word_ | is_syllable | static_cast<uint32_t>(humps_ >> at));
    std::memcpy(letters_ + size_, character.bytes, 2);
    size_ += length;
    in_word_ = (is_letter & ~is_syllable) | (in_word_ & uint32_t{character.kind == CharacterKind::kMark});

    const uint32_t before_latin = static_cast<uint8_t>((bytes[size] | 0x20) - 'a') < 26;
    const uint32_t is_look_alike = character.kind == CharacterKind::kLookAlike;
    unusual_ |= uint64_t{(is_look_alike & before_latin) | uint32_t{character.kind >= CharacterKind::kInvisible}} << at;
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
  uint64_t backslash_ = 0, not_upper_ = 0;
  RunFinder base64_runs_, hex_runs_;
};

void SplitWords(text::Words& words) { Splitter(words).Run(words); }
