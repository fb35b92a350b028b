#include "text/screen/dictionary.h"

#include <algorithm>
#include <numeric>
#include <string_view>
#include <unordered_map>

namespace airlock::text {
namespace {

uint64_t HashOf(const Term& term) { return HashKey(LoadWord<uint64_t>(term.letters.data()), term.KeyLength()); }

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

void Dictionary::Build(const std::vector<Term>& terms, const std::vector<Membership>& memberships,
                       const std::vector<bool>& opens_rule) {
  std::vector<Term> distinct;
  std::vector<uint32_t> place_of(terms.size());
  std::unordered_map<std::string_view, uint32_t> places[2];
  for (size_t i = 0; i < terms.size(); ++i) {
    const Term& term = terms[i];
    const std::string_view letters(reinterpret_cast<const char*>(term.letters.data()), term.length);
    const auto [entry, is_new] = places[term.kind == Term::Kind::kStem].try_emplace(letters, distinct.size());
    place_of[i] = entry->second;
    if (is_new) distinct.push_back(term);
    if (term.kind == Term::Kind::kKeyWord) distinct[entry->second].kind = term.kind;
  }

  for (const Membership& membership : memberships) ++distinct[place_of[membership.term]].set_count;
  uint32_t total = 0;
  for (Term& term : distinct) term.first_set = total, total += term.set_count, term.set_count = 0;
  sets_.resize(total);
  for (const Membership& membership : memberships) {
    Term& term = distinct[place_of[membership.term]];
    // Memberships come set by set, so a repeat follows its first.
    const bool is_repeat = term.set_count > 0 && sets_[term.first_set + term.set_count - 1] == membership.set;
    if (!is_repeat) sets_[term.first_set + term.set_count++] = membership.set;
  }

  for (size_t i = 0, count = distinct.size(); i < count; ++i) {
    if (distinct[i].kind == Term::Kind::kKeyWord) AddTypos(distinct[i], distinct);
  }
  File(distinct, opens_rule);
}

void Dictionary::File(const std::vector<Term>& terms, const std::vector<bool>& opens_rule) {
  buckets_.assign((size_t{1} << kBucketBits) + 1, 0);
  for (const Term& term : terms) ++buckets_[HashOf(term) >> (64 - kBucketBits)];
  std::partial_sum(buckets_.begin(), buckets_.end(), buckets_.begin());
  terms_.resize(terms.size());
  for (const Term& term : terms) {
    const uint64_t hash = HashOf(term);
    terms_[--buckets_[hash >> (64 - kBucketBits)]] = term;
    all_keys.Add(hash);
    const auto sets = SetsOf(term);
    if (std::none_of(sets.begin(), sets.end(), [&](SetId set) { return opens_rule[set]; })) continue;
    opening_keys.Add(hash);
    if (term.kind == Term::Kind::kKeyWord) opening_key_words.Add(hash);
  }
}

}  // namespace airlock::text
