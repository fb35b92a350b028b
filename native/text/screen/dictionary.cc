#include "text/screen/dictionary.h"

#include <algorithm>
#include <cstring>
#include <numeric>
#include <string_view>
#include <unordered_map>

namespace airlock::text {
namespace {

uint64_t HashOf(const Term& term, uint32_t length) { return HashKey(LoadWord<uint64_t>(term.letters.data()), length); }

// A short word is filed whole, so that the longer words it begins do not lead to it.
uint8_t KeyLengthOf(const Term& term) {
  if (term.length >= Term::kLongKey) return Term::kLongKey;
  return term.length == 5 && (term.spans_words || term.kind == Term::Kind::kStem) ? 4 : term.length;
}

void AddKey(const Term& term, OpeningKeys& keys) {
  const uint64_t hash = HashOf(term, term.key_length);
  if (term.key_length == Term::kLongKey) {
    keys.sixes.Add(hash, term.letters[0]);
  } else if (term.key_length == 4 && (term.spans_words || term.kind == Term::Kind::kStem)) {
    keys.fours.Add(hash, term.letters[0]);
  } else {
    keys.wholes.Add(hash, term.letters[0]);
  }
}

// A typo within the key changes where a word is filed, so those are listed. The matcher finds later ones by comparing.
// The last letter is left alone: "ignored" and "forged" are other words.
void AddTypos(const Term word, std::vector<Term>& terms) {
  const std::string right(word.letters.begin(), word.letters.begin() + word.length);
  const auto add = [&](const std::string& wrong) {
    if (wrong == right || wrong.size() > Term::kMaxLength) return;
    Term& typo = terms.emplace_back(word);
    typo.letters = {};
    std::copy(wrong.begin(), wrong.end(), typo.letters.begin());
    typo.length = static_cast<uint8_t>(wrong.size());
    typo.kind = Term::Kind::kTypo;
  };
  constexpr std::string_view kVowels = "aeiouy";
  for (size_t at = 0; at < Term::kLongKey && at + 1 < right.size(); ++at) {
    const std::string before = right.substr(0, at), after = right.substr(at + 1);
    add(before + after);
    add(before + right[at] + right[at] + after);
    add(before + after[0] + right[at] + after.substr(1));
    if (kVowels.find(right[at]) == std::string_view::npos) continue;
    for (const char vowel : kVowels) add(before + vowel + after);
  }
}

}  // namespace

void Dictionary::Build(const std::vector<Term>& terms, const std::vector<Membership>& memberships, const Unions& unions,
                       const std::vector<Opening>& openings) {
  const size_t set_count = openings.size() + unions.size(), row_size = (set_count + 63) / 64;
  std::vector<Term> distinct;
  distinct.reserve(2 * terms.size());
  std::vector<uint32_t> place_of(terms.size());
  std::unordered_map<std::string_view, uint32_t> words(terms.size()), stems;
  for (size_t i = 0; i < terms.size(); ++i) {
    const Term& term = terms[i];
    const std::string_view letters(reinterpret_cast<const char*>(term.letters.data()), term.length);
    const auto next = static_cast<uint32_t>(distinct.size());
    place_of[i] = (term.kind == Term::Kind::kStem ? stems : words).try_emplace(letters, next).first->second;
    if (place_of[i] == next) distinct.emplace_back(term).row = static_cast<uint32_t>(next * row_size);
    distinct[place_of[i]].spans_words |= term.spans_words;
    if (term.kind == Term::Kind::kKeyWord) distinct[place_of[i]].kind = term.kind;
  }
  rows_.resize(distinct.size() * row_size);
  for (const auto [term, set] : memberships) rows_[distinct[place_of[term]].row + set / 64] |= uint64_t{1} << set % 64;
  std::vector<std::vector<SetId>> unions_of_set(openings.size());
  for (const auto& [parts, whole] : unions) {
    for (const SetId part : parts) unions_of_set[part].push_back(whole);
  }
  for (size_t i = 0, count = distinct.size(); i < count; ++i) {
    JoinUnions(distinct[i], unions_of_set);
    ListOpeningSets(distinct[i], openings);
    if (distinct[i].kind == Term::Kind::kKeyWord) AddTypos(distinct[i], distinct);
  }
  for (Term& term : distinct) {
    term.key_length = KeyLengthOf(term);
    const uint32_t shared = term.kind == Term::Kind::kKeyWord ? Term::kLongKey : term.length;
    std::memset(term.head_masks.data(), 0xFF, std::min(shared, Term::kHeadLength));
  }
  File(distinct, openings);
  GatherInitials(set_count);
}

void Dictionary::JoinUnions(const Term& term, const std::vector<std::vector<SetId>>& unions_of_set) {
  SetsOf(term).ForEachBelow(unions_of_set.size(), [&](SetId set) {
    for (const SetId whole : unions_of_set[set]) rows_[term.row + whole / 64] |= uint64_t{1} << whole % 64;
  });
}

void Dictionary::GatherInitials(size_t set_count) {
  initials_.resize(set_count);
  for (const Term& term : terms_) SetsOf(term).ForEachBelow(set_count, [&](SetId set) { initials_[set].Add(term); });
}

void Dictionary::ListOpeningSets(Term& term, const std::vector<Opening>& openings) {
  term.first_opening = static_cast<uint32_t>(opening_sets_.size());
  SetsOf(term).ForEachBelow(openings.size(), [&](SetId set) {
    if (openings[set] != 0) opening_sets_.push_back(set), ++term.opening_count;
  });
  const auto first = opening_sets_.begin() + term.first_opening;
  const auto opens_anywhere = [&](SetId set) { return (openings[set] & kAnywhere) != 0; };
  term.anywhere_count = static_cast<uint32_t>(std::partition(first, opening_sets_.end(), opens_anywhere) - first);
}

void Dictionary::File(const std::vector<Term>& terms, const std::vector<Opening>& openings) {
  buckets_.assign((size_t{1} << kBucketBits) + 1, 0);
  for (const Term& term : terms) ++buckets_[HashOf(term, term.key_length) >> (64 - kBucketBits)];
  std::partial_sum(buckets_.begin(), buckets_.end(), buckets_.begin());
  terms_.resize(terms.size());
  const auto flag = [&](uint64_t hash, unsigned bits) {
    flags_[hash >> (64 - kFlagBits)] |= static_cast<uint8_t>(bits);
  };
  for (const Term& term : terms) {
    const uint64_t hash = HashOf(term, term.key_length);
    terms_[--buckets_[hash >> (64 - kBucketBits)]] = term;
    flag(hash, kAnyTerm);
    Opening opening = 0;
    for (const SetId set : OpeningSetsOf(term)) opening |= openings[set];
    if (opening == 0) continue;
    AddKey(term, opening_keys_);
    if (term.kind == Term::Kind::kKeyWord && (opening & kAnywhere) != 0) flag(hash, kOpeningKeyWord);
  }
}

}  // namespace airlock::text
