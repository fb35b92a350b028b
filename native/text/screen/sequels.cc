#include "text/screen/sequels.h"

#include <algorithm>
#include <map>
#include <unordered_map>

namespace airlock::text {

void OpenerTable::Build(const Dictionary& dictionary, const std::vector<Opening>& openings,
                        const std::vector<std::vector<Sequel>>& by_set) {
  struct Openers {
    std::vector<SetId> sets;
    uint8_t length = 0;
    bool has_key_word = false;  // It may end inside a word, where no sequel is looked for.
  };
  std::unordered_map<uint32_t, Openers> by_slot;
  for (const Term& term : dictionary.terms()) {
    const uint32_t hashed = term.head_mask == ~uint64_t{0} ? 8 : term.key_length;
    const uint32_t slot = SlotOf(HashKey(LoadWord<uint64_t>(term.letters.data()), hashed));
    for (const SetId set : dictionary.OpeningSetsOf(term)) {
      entries_[slot] |= openings[set];
      if (by_set[set].empty()) continue;
      Openers& openers = by_slot[slot];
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
  std::map<std::pair<const Initials*, uint8_t>, uint32_t> numbers;
  for (const auto& [slot, openers] : by_slot) {
    const auto [entry, is_new] = by_sets.try_emplace(openers.sets);
    if (is_new) entry->second = merge(openers.sets);
    const Sequel sequel{entry->second.initials, entry->second.gap, openers.length};
    uint32_t number = 0;
    if (sequel.initials != nullptr && !openers.has_key_word && sequels_.size() <= kLastNumber) {
      number = numbers.try_emplace({sequel.initials, sequel.opener_length}, static_cast<uint32_t>(sequels_.size()))
                   .first->second;
      if (number == sequels_.size()) sequels_.push_back(sequel);
    }
    entries_[slot] |= number << kNumberShift | ~number << kInverseShift;
  }
}

}  // namespace airlock::text
