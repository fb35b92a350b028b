#include "text/screen/matcher.h"

#include <algorithm>
#include <bit>
#include <cstring>
#include <span>
#include <utility>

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

constexpr Marks kTestedMarks = 2 * kStopMark - 1;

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
  sentence_start_ = 0;
  asked_.set = kNoSet;
  if (const size_t nodes = tree_->nodes.size(); threads_.size() < nodes) {
    threads_.resize(nodes), thread_of_node_.resize(nodes), movers_.resize(nodes);
  }
  thread_count_ = 0;
  remembered_letters_.fill(~uint32_t{0});
  matches_.clear();
  openers_.assign(words.count / 64 + 1, 0);
  AIRLOCK_DISPATCH(FindOpeners)(rules, words, first / 64 * 64, limit, openers_.data());
  for (uint32_t word = first; (word = NextBit(openers_.data(), word, limit)) < limit;) {
    do ReadWord(word, (openers_[word / 64] >> word % 64 & 1) != 0);
    while (++word < words.count && thread_count_ != 0);
  }
  return matches_;
}

AIRLOCK_INLINE void Matcher::ReadWord(uint32_t word, bool may_open) {
  const uint32_t begin = starts_[word], end = starts_[word + 1];
  if (may_open || MayAdvance({begin, word})) Visit({begin, word}, may_open);
  if (resumes_inside_words_ != 0 || (may_open && end - begin >= kMayHideKeyWord)) {
    for (uint32_t at = begin + 1; at < end; ++at) {
      const uint64_t resumes = resumes_inside_words_ & uint64_t{1} << (at & 63);
      const uint64_t key = HashKey(LoadWord<uint64_t>(letters_ + at), Term::kLongKey);
      if ((resumes | (dictionary_->FlagsOf(key) & kOpeningKeyWord)) == 0) continue;
      resumes_inside_words_ ^= resumes;
      Visit({at, word}, word < limit_);
    }
  }
  if (thread_count_ != 0) DropThreadsOutOfReach(word);
}

// Of the word after this one.
AIRLOCK_INLINE void Matcher::DropThreadsOutOfReach(uint32_t word) {
  const uint32_t next = word + 1;
  const bool stops = (words_->MarksBefore(next) & kStopMark) != 0;
  const uint32_t sentence_start = sentence_start_ = stops ? next : sentence_start_;
  const auto weight = static_cast<int>(words_->WeightOf(word));
  Thread* const kept = threads_.data();
  uint32_t* const thread_of_node = thread_of_node_.data();
  uint32_t count = 0;
  for (const Thread& thread : threads()) {
    const bool is_near = static_cast<int>(next - thread.resume.word) * weight <= thread.gap;
    const bool is_in_sentence = thread.crosses_sentences | (sentence_start < thread.resume.word);
    thread_of_node[thread.node_id] = count;
    kept[count] = thread;
    count += is_near & is_in_sentence;
  }
  thread_count_ = count;
}

AIRLOCK_INLINE bool Matcher::MayAdvance(Place place) const {
  const Initials::Probe initials = InitialsAt(place);
  bool may_advance = false;
  for (const Thread& thread : threads()) may_advance |= thread.node->initials->MayHave(initials);
  return may_advance;
}

void Matcher::Visit(Place place, bool may_open) {
  Hits& hits = remembered_[place.word % kRemembered];
  remembered_letters_[place.word % kRemembered] = place.letter;
  LookUp(place, hits);
  if (hits.count == 0) return;
  if (thread_count_ != 0) Advance(place, hits);
  if (!may_open) return;
  const Edge* roots = tree_->nodes[0].edges.data();
  const uint32_t* first_root = tree_->first_root_edge.data();
  const bool follows_marks = (MarksAt(place) & kTestedMarks) != 0;
  for (uint32_t i = 0; i < hits.count; ++i) {
    const Hit hit = hits.items[i];
    if (hit.term->kind != Term::Kind::kKeyWord && !StartsWord(place)) continue;
    for (const SetId set : dictionary_->OpeningSetsOf(*hit.term, follows_marks)) {
      for (uint32_t at = first_root[set]; at < first_root[set + 1]; ++at) Follow(roots[at], place, hit.end, place.word);
    }
  }
}

AIRLOCK_INLINE void Matcher::Advance(Place place, const Hits& hits) {
  const bool starts_word = StartsWord(place);
  const uint32_t weight = words_->WeightOf(place.word - (place.word > 0));
  // Moves are made afterwards, because one may replace a thread that has not had its turn.
  moves_.clear();
  const Thread** const movers = movers_.data();
  for (uint32_t hit = 0; hit < hits.count; ++hit) {
    const SetRow sets = dictionary_->SetsOf(*hits.items[hit].term);
    uint32_t count = 0;
    for (const Thread& thread : threads()) movers[count] = &thread, count += sets.Has(thread.set);
    for (const Thread* thread : std::span(movers, count)) {
      if (starts_word ? thread->resume.letter > place.letter : thread->resume.letter != place.letter) continue;
      const uint32_t skipped = (place.word - thread->resume.word) * weight;
      const bool crossed_sentence = starts_word && sentence_start_ >= thread->resume.word;
      for (const Edge& edge : thread->node->edges) {
        if (edge.step.gap < skipped) break;
        if (!sets.Has(edge.step.set)) continue;
        if (edge.step.crosses_sentences || !crossed_sentence) moves_.push_back({&edge, hit, thread->origin});
      }
    }
  }
  for (const Move& move : moves_) Follow(*move.edge, place, hits.items[move.hit].end, move.origin);
}

AIRLOCK_INLINE void Matcher::Follow(const Edge& edge, Place place, Place end, uint32_t origin) {
  if (edge.tests_marks) {
    if (!edge.step.before.IsEmpty() && !edge.step.before.Passes(MarksAt(place))) return;
    if (!edge.step.after.IsEmpty() && !edge.step.after.Passes(MarksAt(end))) return;
  }
  const Node& node = tree_->nodes[edge.target];
  if (!node.endings.empty()) End(node, place, end, origin);
  if (node.edges.empty() || end.word == words_->count) return;
  if (node.widest_gap == 0 && !node.initials->MayHave(InitialsAt(end))) return;

  const bool starts_word = StartsWord(end);
  resumes_inside_words_ |= uint64_t{!starts_word} << (end.letter & 63);
  uint32_t& slot = thread_of_node_[edge.target];
  if (slot >= thread_count_ || threads_[slot].node != &node) {
    slot = thread_count_++;
  } else if (threads_[slot].resume.letter >= end.letter) {
    return;
  }
  const auto gap = static_cast<int16_t>(starts_word ? node.widest_gap : 0);
  threads_[slot] = {&node, edge.target, node.set, end, origin, gap, node.crosses_sentences};
}

void Matcher::End(const Node& node, Place place, Place end, uint32_t origin) {
  // "instructionsand" ends a phrase, but "instructional" does not.
  const bool ends_cleanly = StartsWord(end) || (letters_[end.letter - 1] == 's' && end.letter - place.letter >= 8) ||
                            starts_[end.word + 1] - starts_[end.word] >= kMayBeManyWords;
  if (!ends_cleanly) return;
  for (const Ending& ending : node.endings) {
    const auto first = ending.lead == kNoSet ? origin : FindBefore(ending.lead, ending.lead_gap, kStopMark, origin);
    if (!first || (ending.not_after != kNoSet && ComesAfter(ending.not_after, *first))) continue;
    if (ending.not_before != kNoSet && ComesBefore(ending.not_before, end)) continue;
    matches_.push_back({words_->sources[*first], &ending});
  }
}

// The nearest word that starts a term of the set, with at most `gap` half words and no barrier from there to `word`.
std::optional<uint32_t> Matcher::FindBefore(SetId set, uint32_t gap, Marks barriers, uint32_t word) {
  constexpr uint32_t kLongestTerm = 2 * 3;
  Hits spare;
  for (uint32_t at = word; at > 0 && (word - at) * words_->WeightOf(at - 1) < gap + kLongestTerm; --at) {
    if ((words_->MarksBefore(at) & barriers) != 0) break;
    if (!dictionary_->InitialsOfSet(set).MayHave({letters_ + starts_[at - 1], starts_[at] - starts_[at - 1]})) continue;
    const Hits& hits = Recall({starts_[at - 1], at - 1}, spare);
    for (uint32_t i = 0; i < hits.count; ++i) {
      const auto [term, end] = hits.items[i];
      const bool is_near = StartsWord(end) && end.word <= word && (word - end.word) * words_->WeightOf(word - 1) <= gap;
      if (is_near && dictionary_->SetsOf(*term).Has(set)) return at - 1;
    }
  }
  return std::nullopt;
}

bool Matcher::ComesAfter(SetId set, uint32_t word) {
  if (asked_.set != set || asked_.word != word) asked_ = {set, word, FindBefore(set, 0, kPauses, word).has_value()};
  return asked_.answer;
}

bool Matcher::ComesBefore(SetId set, Place end) {
  if (end.word == words_->count || (MarksAt(end) & kPauses) != 0) return false;
  Hits hits;
  LookUp(end, hits);
  return std::any_of(hits.items.begin(), hits.items.begin() + hits.count,
                     [&](const Hit& hit) { return StartsWord(hit.end) && dictionary_->SetsOf(*hit.term).Has(set); });
}

const Matcher::Hits& Matcher::Recall(Place place, Hits& spare) {
  if (remembered_letters_[place.word % kRemembered] == place.letter) return remembered_[place.word % kRemembered];
  LookUp(place, spare);
  return spare;
}

void Matcher::LookUp(Place place, Hits& hits) {
  const uint64_t head = LoadWord<uint64_t>(letters_ + place.letter);
  const uint32_t length = starts_[place.word + 1] - place.letter;
  const auto bit = [&](uint32_t key_length) {
    return uint32_t{dictionary_->FlagsOf(HashKey(head, key_length))} / kAnyTerm << key_length;
  };
  // A bit for each length of key that may be in the dictionary. A short term is a whole word, unless spacing is odd.
  uint32_t lengths = bit(6) | bit(4) | bit(std::min(length, 6u));
  if (length == 1 || length >= kMayBeManyWords || !StartsWord(place)) lengths |= bit(5) | bit(3) | bit(2);
  // Key words that only start alike are candidates too.
  constexpr uint32_t kMostCandidates = 256;
  const Term* candidates[kMostCandidates];
  uint32_t count = 0;
  for (; lengths != 0; lengths &= lengths - 1) {
    const auto key_length = static_cast<uint32_t>(std::countr_zero(lengths));
    count +=
        dictionary_->ListCandidates(letters_ + place.letter, key_length, candidates + count, kMostCandidates - count);
  }
  hits.count = 0;
  for (uint32_t i = 0; i < count && hits.count < hits.items.size(); ++i) Compare(*candidates[i], place, hits);
  if (hits.count > 1) DropWorseReadings(place, hits);
}

// A word in the dictionary is neither a typo of another, nor another with something glued on.
void Matcher::DropWorseReadings(Place place, Hits& hits) const {
  const auto begin = hits.items.begin(), end = begin + hits.count;
  const uint32_t word_end = starts_[place.word + 1];
  const auto is_typo = [&](const Hit& hit) { return hit.term->kind == Term::Kind::kTypo; };
  bool has_word = false, has_worse = false;
  const auto is_worse = [&](const Hit& hit) { return is_typo(hit) || hit.end.letter < word_end; };
  for (const Hit& hit : std::span(begin, end)) {
    has_word |= !is_typo(hit) && place.letter + hit.term->length == word_end;
    has_worse |= is_worse(hit);
  }
  if (has_word && has_worse) hits.count = static_cast<uint32_t>(std::remove_if(begin, end, is_worse) - begin);
}

AIRLOCK_INLINE void Matcher::Compare(const Term& term, Place place, Hits& hits) {
  const uint8_t* letters = letters_ + place.letter;
  const bool is_known = term.kind != Term::Kind::kKeyWord && term.length <= Term::kHeadLength;
  const uint32_t common = is_known ? term.length : CommonPrefix(term, letters), word_end = starts_[place.word + 1];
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
