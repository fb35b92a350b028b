#include "text/screen/sequels.h"

#include <algorithm>
#include <limits>
#include <map>
#include <unordered_map>

namespace airlock::text {

void Sequels::Build(const Dictionary& dictionary, const std::vector<std::vector<Sequel>>& by_set) {
  struct Openers {
    std::vector<SetId> sets;
    uint8_t length = 0;
    bool has_key_word = false;  // It may end inside a word, where no sequel is looked for.
  };
  std::unordered_map<size_t, Openers> by_slot;
  for (const Term& term : dictionary.terms()) {
    for (const SetId set : dictionary.OpeningSetsOf(term)) {
      if (by_set[set].empty()) continue;
      Openers& openers = by_slot[Dictionary::SecondSlotOf(term)];
      if (std::find(openers.sets.begin(), openers.sets.end(), set) == openers.sets.end()) openers.sets.push_back(set);
      openers.length = std::max(openers.length, term.length);
      openers.has_key_word |= term.kind == Term::Kind::kKeyWord;
    }
  }
  const auto merge = [&](const std::vector<SetId>& sets) {
    Initials all;
    uint8_t gap = 0;
    for (const SetId set : sets) {
      for (const Sequel& sequel : by_set[set]) {
        if (sequel.initials == nullptr) return Sequel{};
        all.Add(*sequel.initials);
        gap = std::max(gap, sequel.gap);
      }
    }
    return Sequel{&merged_.emplace_back(all), gap};
  };
  std::map<std::vector<SetId>, Sequel> by_sets;
  for (const auto& [slot, openers] : by_slot) {
    const auto [entry, is_new] = by_sets.try_emplace(openers.sets);
    if (is_new) entry->second = merge(openers.sets);
    ids_[slot] = kUnknown;
    if (openers.has_key_word || sequels_.size() > std::numeric_limits<uint16_t>::max()) continue;
    ids_[slot] = static_cast<uint16_t>(sequels_.size());
    sequels_.push_back({entry->second.initials, entry->second.gap, openers.length});
  }
}

}  // namespace airlock::text
