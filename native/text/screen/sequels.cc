#include "text/screen/sequels.h"

#include <algorithm>
#include <map>
#include <unordered_map>

namespace airlock::text {

namespace {

uint32_t SlotOfTerm(const Term& term) {
  const uint32_t hashed = term.head_masks[0] == ~uint64_t{0} ? 8 : term.key_length;
  return OpenerTable::SlotOf(HashKey(LoadWord<uint64_t>(term.letters.data()), hashed));
}

}  // namespace

void OpenerTable::Build(const Dictionary& dictionary, const std::vector<Opening>& openings,
                        const SequelsBySet& sequels) {
  for (const Term& term : dictionary.terms()) {
    for (const SetId set : dictionary.OpeningSetsOf(term)) entries_[SlotOfTerm(term)] |= openings[set];
  }
  for (const bool after_marks : {false, true}) AddSequels(dictionary, sequels[after_marks], after_marks);
}

void OpenerTable::AddSequels(const Dictionary& dictionary, const std::vector<std::vector<Sequel>>& by_set,
                             bool after_marks) {
  struct Openers {
    std::vector<SetId> sets;
    uint8_t length = 0;
    bool has_key_word = false;  // It may end inside a word, where no sequel is looked for.
  };
  std::unordered_map<uint32_t, Openers> by_slot;
  for (const Term& term : dictionary.terms()) {
    for (const SetId set : dictionary.OpeningSetsOf(term)) {
      if (by_set[set].empty()) continue;
      Openers& openers = by_slot[SlotOfTerm(term)];
      if (std::find(openers.sets.begin(), openers.sets.end(), set) == openers.sets.end()) openers.sets.push_back(set);
      openers.length = std::max(openers.length, term.length);
      openers.has_key_word |= term.kind == Term::Kind::kKeyWord;
    }
  }
  const auto merge = [&](const std::vector<SetId>& sets) {
    Initials& initials = merged_.emplace_back();
    Sequel all{0, 0, &initials};
    for (const SetId set : sets) {
      for (const Sequel& sequel : by_set[set]) {
        all.alone_after |= sequel.alone_after, all.opens_after |= sequel.opens_after;
        all.gap = std::max(all.gap, sequel.gap);
        if (sequel.initials != nullptr) initials.Add(*sequel.initials);
      }
    }
    return all;
  };
  std::map<std::vector<SetId>, Sequel> by_sets;
  std::map<Sequel, uint32_t> numbers;
  for (const auto& [slot, openers] : by_slot) {
    const auto [entry, is_new] = by_sets.try_emplace(openers.sets);
    if (is_new) entry->second = merge(openers.sets);
    Sequel sequel = entry->second;
    sequel.opener_length = openers.length;
    if (openers.has_key_word || (sequel.opens_after & ~sequel.alone_after) == 0)
      sequel = {sequel.alone_after | sequel.opens_after};
    if (sequels_.size() > kLastNumber) return;
    const uint32_t number = numbers.try_emplace(sequel, static_cast<uint32_t>(sequels_.size())).first->second;
    if (number == sequels_.size()) sequels_.push_back(sequel);
    entries_[slot] |= number << ShiftOf(after_marks);
  }
}

}  // namespace airlock::text
