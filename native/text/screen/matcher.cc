#include "text/screen/matcher.h"

#include <algorithm>
#include <bit>
#include <cstring>

namespace airlock::text {
// Lengths of words, in letters: one that a key word may be glued into, and one that may be words run together.
constexpr uint32_t kMayHideKeyWord = 9;
constexpr uint32_t kMayBeManyWords = 16;
}  // namespace airlock::text

#define AIRLOCK_KERNEL_SOURCE "text/screen/openers_inl.h"
#include "simd/each_kernel.h"

namespace airlock::text {
namespace {

constexpr Marks kPauses = kLineMark | kStopMark | MarkOf(',') | MarkOf(':') | MarkOf(';');

bool IsDigit(uint8_t byte) { return byte >= '0' && byte <= '9'; }

uint32_t CommonPrefix(const Term& term, const uint8_t* letters) {
  for (uint32_t at = 0; at < term.length; at += 8) {
    const uint64_t differs = LoadWord<uint64_t>(&term.letters[at]) ^ LoadWord<uint64_t>(letters + at);
    if (differs != 0) return at + static_cast<uint32_t>(std::countr_zero(differs)) / 8;
  }
  return term.length;
}

// Whether one letter changed, added, dropped or swapped at `at`, the first difference, makes `word` of the term.
bool IsOneEditAway(const Term& term, const uint8_t* word, uint32_t length, uint32_t at) {
  const uint8_t* right = term.letters.data();
  if (at + 1 >= term.length || at >= length) return false;
  if (length + 1 == term.length) return std::memcmp(word + at, right + at + 1, length - at) == 0;
  if (length == term.length + 1u) return std::memcmp(word + at + 1, right + at, term.length - at) == 0;
  if (length != term.length) return false;
  const bool swapped = word[at] == right[at + 1] && word[at + 1] == right[at];
  const uint32_t rest = at + (swapped ? 2 : 1);
  return std::memcmp(word + rest, right + rest, length - rest) == 0;
}

}  // namespace

const std::vector<Match>& Matcher::Run(const RuleSet& rules, Direction direction, Words& words, uint32_t first,
                                       uint32_t limit) {
  dictionary_ = &rules.dictionary, tree_ = &rules.TreeFor(direction), words_ = &words;
  letters_ = words.letters.get(), starts_ = words.starts.get(), limit_ = limit;
  resumes_inside_words_ = 0;
  threads_.clear();
  matches_.clear();
  const auto find_openers = AIRLOCK_DISPATCH(FindOpeners);
  uint32_t unread = first;
  for (uint32_t base = first; base < limit; base = std::max(base + 64, unread)) {
    uint64_t openers = find_openers(*dictionary_, words, base, std::min(limit - base, 64u));
    for (; openers != 0; openers &= openers - 1) {
      const uint32_t opener = base + static_cast<uint32_t>(std::countr_zero(openers));
      if (opener < unread) continue;
      unread = opener;
      do ReadWord(unread++);
      while (!threads_.empty() && unread < words.count);
    }
  }
  return matches_;
}

void Matcher::ReadWord(uint32_t word) {
  const uint32_t begin = starts_[word], end = starts_[word + 1];
  Visit({begin, word});
  if (resumes_inside_words_ != 0 || end - begin >= kMayHideKeyWord) {
    for (uint32_t at = begin + 1; at < end; ++at) {
      const uint64_t resumes = resumes_inside_words_ & uint64_t{1} << (at & 63);
      const uint64_t key = HashKey(LoadWord<uint64_t>(letters_ + at), Term::kLongKey);
      if ((resumes | dictionary_->opening_key_words.Has(key)) == 0) continue;
      resumes_inside_words_ ^= resumes;
      std::erase_if(threads_, [&](const Thread& thread) { return thread.resume < at && thread.resume > begin; });
      Visit({at, word});
    }
  }
  if (threads_.empty()) return;

  const uint8_t weight = end - begin == 1 || (end - begin == 2 && letters_[begin] >= 0x80) ? 1 : 2;
  const bool ends_sentence = (words_->MarksBefore(word + 1) & kStopMark) != 0;
  auto kept = threads_.begin();
  for (Thread thread : threads_) {
    thread.skipped = static_cast<uint8_t>(thread.skipped + (thread.resume < end ? weight : 0));
    thread.crossed_sentence |= ends_sentence & (thread.resume <= end);
    const bool is_stuck_in_word = (thread.resume > begin) & (thread.resume < end);
    *kept = thread;
    kept += !is_stuck_in_word & (thread.skipped <= thread.node->widest_gap) &
            (!thread.crossed_sentence | thread.node->crosses_sentences);
  }
  threads_.erase(kept, threads_.end());
}

void Matcher::Visit(Place place) {
  Hits hits;
  LookUp(place, hits);
  const size_t waiting = threads_.size();
  for (uint32_t i = 0; i < hits.count; ++i) {
    for (size_t each = 0; each < waiting; ++each) {
      const Thread& thread = threads_[each];
      const bool is_due = StartsWord(place) ? thread.resume <= place.letter : thread.resume == place.letter;
      if (is_due) Continue(thread, place, hits.items[i]);
    }
    const bool may_open = StartsWord(place) || hits.items[i].term->kind == Term::Kind::kKeyWord;
    if (may_open && place.word < limit_) Open(place, hits.items[i]);
  }
}

AIRLOCK_INLINE void Matcher::Continue(Thread thread, Place place, const Hit& hit) {
  const Node& node = *thread.node;
  for (const SetId set : dictionary_->SetsOf(*hit.term)) {
    if (!node.sets[set % node.sets.size()]) continue;
    for (const Edge& edge : node.edges) {
      if (edge.step.set > set) break;
      if (edge.step.set != set || edge.step.gap < thread.skipped) continue;
      if (edge.step.crosses_sentences || !thread.crossed_sentence) Follow(edge, place, hit.end, thread.origin);
    }
  }
}

AIRLOCK_INLINE void Matcher::Open(Place place, const Hit& hit) {
  const Edge* edges = tree_->nodes[0].edges.data();
  for (const SetId set : dictionary_->SetsOf(*hit.term)) {
    for (uint32_t i = tree_->first_root_edge[set]; i < tree_->first_root_edge[set + 1]; ++i) {
      Follow(edges[i], place, hit.end, place.word);
    }
  }
}

void Matcher::Follow(const Edge& edge, Place place, Place end, uint32_t origin) {
  if (!edge.step.before.IsEmpty() && !edge.step.before.Passes(MarksAt(place))) return;
  if (!edge.step.after.IsEmpty() && !edge.step.after.Passes(MarksAt(end))) return;
  const Node& node = tree_->nodes[edge.target];
  // "instructionsand" ends a phrase, but "instructional" does not.
  const bool ends_cleanly = StartsWord(end) || (letters_[end.letter - 1] == 's' && end.letter - place.letter >= 8) ||
                            starts_[end.word + 1] - starts_[end.word] >= kMayBeManyWords;
  for (const Ending& ending : node.endings) {
    if (!ends_cleanly || IsExcepted(ending, origin, end)) continue;
    matches_.push_back({words_->sources[origin], words_->sources[end.word], &ending});
  }
  if (node.edges.empty()) return;

  if (!StartsWord(end)) resumes_inside_words_ |= uint64_t{1} << (end.letter & 63);
  // A later arrival at a node can go everywhere that an earlier one can, so repeats cannot pile threads up.
  for (Thread& thread : threads_) {
    if (thread.node != &node) continue;
    if (thread.resume == end.letter) return;
    if (thread.resume <= place.letter) thread.skipped = std::max(thread.skipped, node.widest_gap);
  }
  threads_.push_back({&node, end.letter, origin, 0, false});
}

bool Matcher::IsExcepted(const Ending& ending, uint32_t origin, Place end) {
  constexpr uint32_t kWordsBack = 3;
  Hits hits;
  if (ending.not_before != kNoSet && end.word < words_->count && (MarksAt(end) & kPauses) == 0) {
    LookUp(end, hits);
    for (uint32_t i = 0; i < hits.count; ++i) {
      if (StartsWord(hits.items[i].end) && Has(hits.items[i], ending.not_before)) return true;
    }
  }
  if (ending.not_after == kNoSet || (words_->MarksBefore(origin) & kPauses) != 0) return false;
  for (uint32_t word = origin - std::min(origin, kWordsBack); word < origin; ++word) {
    LookUp({starts_[word], word}, hits);
    for (uint32_t i = 0; i < hits.count; ++i) {
      if (hits.items[i].end.letter == starts_[origin] && Has(hits.items[i], ending.not_after)) return true;
    }
  }
  return false;
}

bool Matcher::Has(const Hit& hit, SetId set) const {
  const auto sets = dictionary_->SetsOf(*hit.term);
  return std::find(sets.begin(), sets.end(), set) != sets.end();
}

void Matcher::LookUp(Place place, Hits& hits) {
  const uint64_t head = LoadWord<uint64_t>(letters_ + place.letter);
  const uint32_t length = starts_[place.word + 1] - place.letter;
  const auto& keys = dictionary_->all_keys;
  // A bit for each length of key that may be in the dictionary. A short term is a whole word, unless spacing is odd.
  uint64_t lengths = keys.Has(HashKey(head, 6)) << 6 | keys.Has(HashKey(head, 4)) << 4;
  const uint32_t short_length = std::min(length, 4u);
  lengths |= keys.Has(HashKey(head, short_length)) << short_length;
  if (length == 1 || length >= kMayBeManyWords || !StartsWord(place)) {
    lengths |= keys.Has(HashKey(head, 3)) << 3 | keys.Has(HashKey(head, 2)) << 2;
  }
  hits.count = 0;
  for (; lengths != 0; lengths &= lengths - 1) {
    const auto key_length = static_cast<uint32_t>(std::countr_zero(lengths));
    for (const Term& term : dictionary_->Candidates(HashKey(head, key_length))) {
      if (term.KeyLength() == key_length && hits.count < hits.items.size()) Compare(term, place, hits);
    }
  }
  if (hits.count < 2) return;

  // A word in the dictionary is not a typo of another.
  const auto begin = hits.items.begin(), end = begin + hits.count;
  const auto is_typo = [](const Hit& hit) { return hit.term->kind == Term::Kind::kTypo; };
  const auto is_word = [&](const Hit& hit) {
    return hit.term->kind == Term::Kind::kWhole && hit.term->length == length;
  };
  if (std::any_of(begin, end, is_word)) hits.count = static_cast<uint32_t>(std::remove_if(begin, end, is_typo) - begin);
}

AIRLOCK_INLINE void Matcher::Compare(const Term& term, Place place, Hits& hits) {
  const uint8_t* letters = letters_ + place.letter;
  const uint32_t common = CommonPrefix(term, letters), word_end = starts_[place.word + 1];
  if (common < term.length) {
    if (term.kind != Term::Kind::kKeyWord || common < Term::kLongKey) return;
    if (!IsOneEditAway(term, letters, word_end - place.letter, common)) return;
    hits.items[hits.count++] = {&term, {word_end, place.word + 1}};
    return;
  }
  // Digits pass for letters, but 41 is not "AI".
  const uint8_t* source = words_->text + words_->sources[place.word];
  if (term.length <= 3 && IsDigit(source[0]) && (term.length == 1 || IsDigit(source[1]))) return;
  Place end{place.letter + term.length, place.word};
  while (end.word < words_->count && starts_[end.word + 1] <= end.letter) {
    if (starts_[++end.word] < end.letter && (words_->MarksBefore(end.word) & kStopMark) != 0) return;
  }
  if (!StartsWord(end)) {
    if (term.kind == Term::Kind::kStem) {
      end = {starts_[end.word + 1], end.word + 1};
    } else if (term.kind != Term::Kind::kKeyWord && StartsWord(place) &&
               starts_[end.word + 1] - starts_[end.word] < kMayBeManyWords) {
      return;
    }
  }
  hits.items[hits.count++] = {&term, end};
}

}  // namespace airlock::text
