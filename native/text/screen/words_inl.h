// Words::Split for one kernel.

// The bits of a mask that end a run of 20, which may start in the mask before.
AIRLOCK_INLINE uint64_t RunEnds(uint64_t mask, uint64_t before) {
  const uint64_t two = mask & mask << 1, four = two & two << 2, eight = four & four << 4;
  const int lacking = 19 - std::min(19, std::countl_one(before));
  return (eight & eight << 8 & four << 16) | (mask & ~(mask + 1)) >> lacking << lacking;
}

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

// The first bytes of the characters that are not ASCII. Decoded text may hold one with nothing after it: a separator.
AIRLOCK_INLINE uint64_t WideLeads(const uint8_t* block) {
  return Block::Load(block).InRange(0xC0, 0xFF) & Block::Load(block + 1).InRange(0x80, 0xBF);
}

// Folds each character where it stands: a wide one has room for its two letters, and in `traits` for its length and
// kind. A pass of its own, because a load that straddles recent stores would wait for them.
AIRLOCK_INLINE void FoldText(text::Words& words) {
  const uint8_t* const text = words.text;
  uint8_t *const folded = words.folded.get(), *const traits = words.traits.get();
  // Characters are listed by size first, so that the loops over them do not branch.
  uint32_t *const pairs = words.starts.get(), *const longer = words.sources.get();
  uint32_t pair_count = 0, longer_count = 0;
  for (uint32_t at = 0, size = words.text_size; at <= size; at += 64) {
    const Block bytes = Block::Load(text + at);
    FoldAscii(bytes).Store(folded + at);
    if (bytes.NonAscii() == 0) continue;
    Block::Splat(0).Store(traits + at), traits[at + 64] = 0;
    const uint64_t leads = WideLeads(text + at), of_pairs = bytes.AtMost(0xDF);
    pair_count += Block::StorePlaces(leads & of_pairs, at, pairs + pair_count);
    longer_count += Block::StorePlaces(leads & ~of_pairs, at, longer + longer_count);
  }
  const text::Character* const table = text::CharacterTable();
  const auto place = [&](uint32_t at, const text::Character& character) {
    static_assert(offsetof(text::Character, length) == 2 && offsetof(text::Character, kind) == 3);
    const auto all = LoadWord<uint32_t>(&character);
    StoreWord(folded + at, static_cast<uint16_t>(all));
    StoreWord(traits + at, static_cast<uint16_t>(all >> 16));
  };
  for (const uint32_t at : std::span(pairs, pair_count))
    place(at, table[(text[at] & 0x1F) << 6 | (text[at + 1] & 0x3F)]);
  // Past the table are rare ideographs, which no rule has, and invisible characters.
  static constexpr text::Character kUntabulated{{}, 0, text::CharacterKind::kInvisible};
  for (const uint32_t at : std::span(longer, longer_count)) {
    const char32_t three = (text[at] & 0x0Fu) << 12 | (text[at + 1] & 0x3Fu) << 6 | (text[at + 2] & 0x3Fu);
    const char32_t code_point = text[at] < 0xF0 ? three : (three & 0x7FFF) << 6 | (text[at + 3] & 0x3Fu);
    place(at, code_point < text::kTabulatedCharacters ? table[code_point] : kUntabulated);
  }
}

class Splitter {
 public:
  explicit Splitter(text::Words& words) : text_(words.text), traits_(words.traits.get()) {}

  AIRLOCK_INLINE void Run(text::Words& words, const uint64_t* breaks) {
    const uint8_t* const folded = words.folded.get();
    uint8_t* const letters = words.letters.get();
    uint32_t *const starts = words.starts.get(), *const sources = words.sources.get();
    uint32_t count = 0, size = 0;
    for (size_t base = 0, end = words.text_size; base < end; base += 64) {
      const Block bytes = Block::Load(text_ + base);
      Classify(bytes, base, words.escapes[base / 64], words.runs[base / 64]);
      bytes.NonAscii() == 0 ? FindAsciiWords() : FindMixedWords(bytes, base);
      if (breaks != nullptr) starts_ |= kept_ & breaks[base / 64];
      words.unusual[base / 64] = unusual_;
      Block::StoreRanks(starts_, kept_, size, starts + count);
      count += Block::StorePlaces(starts_, static_cast<uint32_t>(base), sources + count);
      size += Block::Load(folded + base).StoreCompressed(kept_, letters + size);
    }
    words.count = count;
    starts[count] = size;
    sources[count] = words.text_size;
    Block::Splat(0).Store(letters + size);
  }

 private:
  AIRLOCK_INLINE void Classify(const Block& bytes, size_t base, uint64_t& escapes, uint64_t& runs) {
    const uint64_t lower = bytes.InRange('a', 'z'), upper = bytes.InRange('A', 'Z'), digit = bytes.InRange('0', '9');
    const uint64_t alphanumeric = lower | upper | digit, backslash = bytes.Equal('\\');
    const Block next = Block::Load(text_ + base + 1);
    // JSON inside a string spells its line breaks out.
    const uint64_t spells_out = backslash == 0 ? 0 : backslash & (next.Equal('n') | next.Equal('t'));
    kept_ = alphanumeric & ~(spells_out << 1 | spells_out_ >> 63);
    // A hump is a capital that starts a word with no space before it. After a digit, "5Ignore" has one and "W1RE" none.
    const uint64_t before_hump = lower | (digit & Block::Load(text_ + base + 2).InRange('a', 'z'));
    starts_ = upper & (before_hump << 1 | before_hump_ >> 63);
    unusual_ = (bytes.AtMost(0x1F) & ~bytes.InRange('\t', '\r')) | bytes.Equal(0x7F);
    escapes = bytes.InRange('%', '&') | (backslash & ~spells_out);

    const uint64_t hex = digit | (bytes | Block::Splat(0x20)).InRange('a', 'f');
    const uint64_t base64 =
        alphanumeric | bytes.Equal('+') | (bytes | Block::Splat('/' ^ '-')).Equal('/') | bytes.Equal('_');
    // Base64 of text has capitals close together. Paths, names and UUIDs seldom do.
    const uint64_t close_capitals = upper & (upper << 1 | upper_ >> 63 | upper << 2 | upper_ >> 62);
    // Six pairs in a row. The shortest text has twelve, so one block or the next holds six.
    const uint64_t pair = hex & hex >> 1 & ~alphanumeric >> 2, two_pairs = pair & pair >> 3;
    runs = two_pairs & two_pairs >> 6 & two_pairs >> 12;
    if (const uint64_t in_run = RunEnds(base64, base64_); in_run != 0) {
      const uint64_t in_base64 = in_run & ~RunEnds(~close_capitals, ~close_capitals_), in_hex = RunEnds(hex, hex_);
      runs |= (in_base64 & ~(in_base64 << 1)) | (in_hex & ~(in_hex << 1));
    }
    spells_out_ = spells_out, before_hump_ = before_hump, upper_ = upper;
    base64_ = base64, hex_ = hex, close_capitals_ = close_capitals;
  }

  AIRLOCK_INLINE void FindAsciiWords() {
    starts_ |= kept_ & ~(kept_ << 1 | in_word_);
    in_word_ = kept_ >> 63;
  }

  AIRLOCK_INLINE void FindMixedWords(const Block& bytes, size_t base) {
    using enum text::CharacterKind;
    const Block lengths = Block::Load(traits_ + base), kinds = Block::Load(traits_ + base + 1);
    const uint64_t leads = WideLeads(text_ + base);
    const uint64_t letters = kept_ | (leads & kinds.InRange(uint8_t(kLetter), uint8_t(kLookAlike)));
    const uint64_t syllables = leads & kinds.Equal(uint8_t(kSyllable));
    // A word goes on through accents and the tails of characters. The sum carries a bit over each run of those.
    const uint64_t passed_over = bytes.InRange(0x80, 0xBF) | (leads & kinds.Equal(uint8_t(kMark)));
    const uint64_t after_letter = letters << 1 | in_word_, carried = passed_over + (after_letter & passed_over);
    starts_ |= syllables | (letters & ~(after_letter | carried));
    in_word_ = letters >> 63 | uint64_t{carried < passed_over};

    const uint64_t doubles = leads & lengths.Equal(2);
    kept_ = letters | syllables | doubles << 1 | second_letter_;
    second_letter_ = doubles >> 63;
    unusual_ |= leads & ~kinds.AtMost(uint8_t(kMark));
    unusual_ |= bytes.NonAscii() & (Block::Load(text_ + base + 1) | Block::Splat(0x20)).InRange('a', 'z');
  }

  const uint8_t* const text_;
  const uint8_t* const traits_;
  // Of the current block: the bytes that are folded letters, those that start a word, and Words::unusual.
  uint64_t kept_ = 0, starts_ = 0, unusual_ = 0;
  // Of the block before.
  uint64_t spells_out_ = 0, before_hump_ = 0, upper_ = 0, base64_ = 0, hex_ = 0, close_capitals_ = 0;
  uint64_t in_word_ = 0, second_letter_ = 0;
};

void SplitWords(text::Words& words, const uint64_t* breaks) {
  FoldText(words);
  Splitter(words).Run(words, breaks);
}
