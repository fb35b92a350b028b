// A bit for each of up to 64 words from `first`, set where a pattern may start.
uint64_t FindOpeners(const text::Dictionary& dictionary, const text::Words& words, uint32_t first, uint32_t count) {
  using text::HashKey;
  const uint8_t* letters = words.letters.get();
  const uint32_t* starts = words.starts.get() + first;
  const auto& keys = dictionary.opening_keys;
  uint64_t openers = 0, long_words = 0;
  for (uint32_t i = count; i-- > 0;) {
    const uint64_t head = LoadWord<uint64_t>(letters + starts[i]);
    const uint32_t length = starts[i + 1] - starts[i];
    openers = 2 * openers + (keys.Has(HashKey(head, 6)) | keys.Has(HashKey(head, 4)) |
                             keys.Has(HashKey(head, length < 4 ? length : 4)));
    long_words = 2 * long_words + (length >= text::kMayHideKeyWord);
  }
  for (long_words &= ~openers; long_words != 0; long_words &= long_words - 1) {
    const int i = std::countr_zero(long_words);
    uint64_t hides = 0;
    for (uint32_t at = starts[i] + 1; at + text::Term::kLongKey <= starts[i + 1]; ++at) {
      hides |= dictionary.opening_key_words.Has(HashKey(LoadWord<uint64_t>(letters + at), 6));
    }
    openers |= hides << i;
  }
  return openers;
}
