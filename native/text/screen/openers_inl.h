// Finds the words where a pattern may start. Each step lists the words for the next, so that no loop has a branch that
// depends on the text.
class OpenerSearch {
 public:
  static constexpr uint32_t kMostWords = 512;

  OpenerSearch(const text::RuleSet& rules, text::Words& words, uint32_t first)
      : dictionary_(rules.dictionary),
        table_(rules.openers),
        words_(words),
        first_(first),
        letters_(words.letters.get()),
        starts_(words.starts.get() + first) {}

  AIRLOCK_INLINE void Run(uint32_t count, uint64_t* bits) {
    ListCandidates(count);
    Confirm();
    LookInsideLongWords();
    for (uint32_t at = 0; at < count; at += 64) *bits++ = Block::Load(opens_ + at).NonZero();
  }

 private:
  // By the length of a word. A long one is filed under its first letters only.
  static constexpr uint64_t kWholeWordHashes[text::kMayHideKeyWord + 1] = {
      0, text::HashKey(1, 1), text::HashKey(1, 2), text::HashKey(1, 3), text::HashKey(1, 4), text::HashKey(1, 5)};

  AIRLOCK_INLINE void ListCandidates(uint32_t count) {
    using namespace text;
    // The loop over words only gathers bytes. All the logic is then done on 64 words at once.
    alignas(64) uint8_t firsts[kMostWords + 64];
    for (uint8_t* bytes : {lengths_, sixes_, fours_, wholes_, firsts}) Block::Splat(0).Store(bytes + count / 64 * 64);
    const uint8_t* const letters = letters_;
    const uint32_t* const starts = starts_;
    const OpeningKeys& keys = dictionary_.opening_keys();
    for (size_t i = 0; i < count; ++i) {
      const uint32_t start = starts[i], length = std::min(starts[i + 1] - start, uint32_t{kMayHideKeyWord});
      const uint64_t head = LoadWord<uint64_t>(letters + start);
      lengths_[i] = static_cast<uint8_t>(length);
      firsts[i] = static_cast<uint8_t>(head);
      sixes_[i] = keys.sixes.ByteOf(HashKey(head, 6));
      fours_[i] = keys.fours.ByteOf(HashKey(head, 4));
      wholes_[i] = keys.wholes.ByteOf(head * kWholeWordHashes[length]);
    }
    static constexpr uint8_t kBits[16] = {1, 2, 4, 8, 16, 32, 64, 128, 1, 2, 4, 8, 16, 32, 64, 128};
    for (uint32_t at = 0; at < count; at += 64) {
      const Block bit = Block::Load(firsts + at).LowNibbles().Lookup(kBits);
      const Block six = Block::Load(sixes_ + at) & bit, four = Block::Load(fours_ + at) & bit,
                  whole = Block::Load(wholes_ + at) & bit;
      six.Store(sixes_ + at), four.Store(fours_ + at), whole.Store(wholes_ + at);
      candidate_count_ += Block::StorePlaces((six | four | whole).NonZero(), at, candidates_ + candidate_count_);
      long_count_ += Block::StorePlaces(Block::Load(lengths_ + at).Equal(kMayHideKeyWord), at, long_ + long_count_);
      Block::Splat(0).Store(opens_ + at);
    }
  }

  // One for each way that a term can be filed.
  using Entries = std::array<text::OpenerTable::Entry, 4>;

  AIRLOCK_INLINE Entries EntriesOf(uint32_t i) const {
    using text::HashKey;
    const uint64_t head = LoadWord<uint64_t>(letters_ + starts_[i]);
    // A key that was ruled out reads slot 0, which spares a cache miss.
    const auto at = [&](uint64_t hash, uint8_t passed) {
      return table_.At(text::OpenerTable::SlotOf(hash) & (0u - passed) >> 8);
    };
    return {at(HashKey(head, 8), sixes_[i]), at(HashKey(head, 6), sixes_[i]), at(HashKey(head, 4), fours_[i]),
            at(head * kWholeWordHashes[lengths_[i]], wholes_[i])};
  }

  AIRLOCK_INLINE void Confirm() {
    using namespace text;
    Entries entries[kMostWords];
    uint32_t anywhere[kMostWords], after_marks[kMostWords], after_marks_count = 0, anywhere_count = 0;
    for (const uint32_t i : std::span(candidates_, candidate_count_)) entries[i] = EntriesOf(i);
    for (const uint32_t i : std::span(candidates_, candidate_count_)) {
      const Opening opening = OpenerTable::OpeningOf(entries[i][0] | entries[i][1] | entries[i][2] | entries[i][3]);
      anywhere[anywhere_count] = after_marks[after_marks_count] = i;
      anywhere_count += opening & kAnywhere;
      after_marks_count += uint32_t{opening > kAnywhere} & uint32_t{words_.MayFollowMarks(first_ + i)};
    }
    for (const uint32_t i : std::span(anywhere, anywhere_count))
      opens_[i] = MayOpen(first_ + i, entries[i], kAnywhere, kAnyMarks);
    for (const uint32_t i : std::span(after_marks, after_marks_count)) {
      if (opens_[i] == 0) opens_[i] = MayOpen(first_ + i, entries[i], kAfterMarks, words_.MarksBefore(first_ + i));
    }
  }

  AIRLOCK_INLINE bool MayOpen(uint32_t word, const Entries& entries, text::Opening opening, text::Marks marks) const {
    uint32_t fitting = 0;
    for (size_t i = 0; i < entries.size(); ++i) fitting |= uint32_t{(entries[i] & opening) != 0} << i;
    for (; fitting != 0; fitting &= fitting - 1) {
      const auto entry = entries[static_cast<size_t>(std::countr_zero(fitting))];
      const text::Sequel& sequel = table_.SequelOf(entry, opening == text::kAfterMarks);
      if ((marks & sequel.alone_after) != 0 || ((marks & sequel.opens_after) != 0 && MayGoOn(word, sequel)))
        return true;
    }
    return false;
  }

  // Letters that are spaced out or run together are left to the matcher.
  AIRLOCK_INLINE bool MayGoOn(uint32_t word, const text::Sequel& sequel) const {
    if (words_.LengthOf(word) == 1) return true;
    const uint32_t opener_end = words_.starts[word] + sequel.opener_length;
    for (uint32_t next = word + 1, resume = next;; ++next) {
      if (words_.LengthOf(next - 1) >= text::kMayBeManyWords) return true;
      if (next == words_.count) return false;
      if (sequel.initials->MayHave({letters_ + words_.starts[next], words_.LengthOf(next)})) return true;
      resume += words_.starts[next] < opener_end;
      if ((next + 1 - resume) * words_.WeightOf(next) > sequel.gap) return false;
    }
  }

  // Each round tries four more places in the words that have them. Looking too far only costs a look-up.
  AIRLOCK_INLINE void LookInsideLongWords() {
    using namespace text;
    for (uint32_t skipped = 1, count = long_count_; count != 0; skipped += 4) {
      for (const uint32_t i : std::span(long_, std::exchange(count, 0))) {
        const size_t at = starts_[i] + skipped;
        uint8_t inside = 0;
        for (size_t k = 0; k < 4; ++k)
          inside |= dictionary_.FlagsOf(HashKey(LoadWord<uint64_t>(letters_ + at + k), Term::kLongKey));
        opens_[i] |= inside & kOpeningKeyWord;
        long_[count] = i;
        count += at + 4 + Term::kLongKey <= starts_[i + 1];
      }
    }
  }

  const text::Dictionary& dictionary_;
  const text::OpenerTable& table_;
  text::Words& words_;
  const uint32_t first_;
  const uint8_t* const letters_;
  const uint32_t* const starts_;
  uint32_t candidate_count_ = 0, long_count_ = 0;
  uint32_t candidates_[kMostWords + 64], long_[kMostWords + 64];
  alignas(64) uint8_t lengths_[kMostWords + 64], opens_[kMostWords];
  alignas(64) uint8_t sixes_[kMostWords + 64], fours_[kMostWords + 64], wholes_[kMostWords + 64];
};

// Writes a bit for each word from `first`, a multiple of 64, up to `limit`.
void FindOpeners(const text::RuleSet& rules, text::Words& words, uint32_t first, uint32_t limit, uint64_t* bits) {
  for (; first < limit; first += OpenerSearch::kMostWords) {
    OpenerSearch(rules, words, first).Run(std::min(limit - first, OpenerSearch::kMostWords), bits + first / 64);
  }
}
