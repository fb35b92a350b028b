// A bit for each of up to 64 words from `first`, set where a pattern may start.
uint64_t FindOpeners(const text::Dictionary& dictionary, text::Words& words, uint32_t first, uint32_t count) {
  using namespace text;
  static constexpr uint64_t kWholeWordHashes[kMayHideKeyWord + 1] = {
      0, HashKey(1, 1), HashKey(1, 2), HashKey(1, 3), HashKey(1, 4), HashKey(1, 5)};
  const uint8_t* letters = words.letters.get();
  const uint32_t* starts = words.starts.get() + first;
  // The loop over words only gathers bytes. All the logic is then done on 64 words at once.
  alignas(64) uint8_t lengths[64] = {}, sixes[64] = {}, fours[64] = {}, wholes[64] = {};
  for (size_t i = 0; i < count; ++i) {
    const uint32_t length = starts[i + 1] - starts[i];
    lengths[i] = static_cast<uint8_t>(length < kMayHideKeyWord ? length : kMayHideKeyWord);
  }
  for (size_t i = 0; i < count; ++i) {
    const uint64_t head = LoadWord<uint64_t>(letters + starts[i]);
    sixes[i] = dictionary.FlagsOf(HashKey(head, 6));
    fours[i] = dictionary.FlagsOf(HashKey(head, 4));
    wholes[i] = dictionary.FlagsOf(head * kWholeWordHashes[lengths[i]]);
  }
  constexpr uint8_t kBoth = 1 | 1 << kAfterMarksShift;
  const Block flags = (Block::Load(sixes) & Block::Splat(kBoth * kOpensSix)) |
                      (Block::Load(fours) & Block::Splat(kBoth * kOpensFour)) |
                      (Block::Load(wholes) & Block::Splat(kBoth * kOpensWhole));
  uint64_t openers = 0, after_marks = 0;
  Opening openings[64];
  for (uint64_t each = flags.NonZero(); each != 0; each &= each - 1) {
    const auto i = static_cast<uint32_t>(std::countr_zero(each));
    const uint64_t head = LoadWord<uint64_t>(letters + starts[i]);
    openings[i] = dictionary.OpeningOf(HashKey(head, 8)) | dictionary.OpeningOf(HashKey(head, 6)) |
                  dictionary.OpeningOf(HashKey(head, 4)) | dictionary.OpeningOf(head * kWholeWordHashes[lengths[i]]);
    openers |= uint64_t{(openings[i] & kAnywhere) != 0} << i;
    after_marks |= (uint64_t{openings[i] != 0} & uint64_t{words.MayFollowMarks(first + i)}) << i;
  }
  for (uint64_t each = after_marks & ~openers; each != 0; each &= each - 1) {
    const auto i = static_cast<uint32_t>(std::countr_zero(each));
    openers |= uint64_t{(OpeningAfter(words.MarksBefore(first + i)) & openings[i]) != 0} << i;
  }
  for (uint64_t each = Block::Load(lengths).Equal(kMayHideKeyWord) & ~openers; each != 0; each &= each - 1) {
    const int i = std::countr_zero(each);
    // Four places at a time, so that the loop's length is easy to predict. Looking too far only costs a look-up.
    uint32_t inside = 0;
    for (size_t at = starts[i] + 1; at + Term::kLongKey <= starts[i + 1]; at += 4) {
      for (size_t place = at; place < at + 4; ++place) {
        inside |= dictionary.FlagsOf(HashKey(LoadWord<uint64_t>(letters + place), Term::kLongKey));
      }
    }
    openers |= uint64_t{(inside & kOpeningKeyWord) != 0} << i;
  }
  return openers;
}
