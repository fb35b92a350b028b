// Runs the rules over words. A filter passes over nearly all of them; from one that may open a pattern, words are
// looked up for as long as some pattern is under way. There is no backtracking.
#pragma once

#include <array>
#include <vector>

#include "text/screen/rules.h"
#include "text/screen/words.h"

namespace airlock::text {

struct Match {
  uint32_t begin, end;  // In the text.
  const Ending* ending;
};

class Matcher {
 public:
  // The matches that start in the words from `first` up to `limit`. They last until the next call.
  const std::vector<Match>& Run(const RuleSet& rules, Direction direction, Words& words, uint32_t first,
                                uint32_t limit);

 private:
  // A place among the letters, and the word that holds it.
  struct Place {
    uint32_t letter, word;
  };

  struct Hit {
    const Term* term;
    Place end;
  };

  struct Hits {
    // More would need a rule set with dozens of terms that begin one another.
    std::array<Hit, 32> items;
    uint32_t count = 0;
  };

  // A pattern under way.
  struct Thread {
    const Node* node;
    uint32_t resume;  // The letter after its last term.
    uint32_t origin;  // The word it started in.
    uint8_t skipped;
    bool crossed_sentence;
  };

  void ReadWord(uint32_t word);
  void Visit(Place place);
  void Continue(Thread thread, Place place, const Hit& hit);
  void Open(Place place, const Hit& hit);
  void Follow(const Edge& edge, Place place, Place end, uint32_t origin);
  bool IsExcepted(const Ending& ending, uint32_t origin, Place end);

  void LookUp(Place place, Hits& hits);
  void Compare(const Term& term, Place place, Hits& hits);
  bool Has(const Hit& hit, SetId set) const;

  bool StartsWord(Place place) const { return starts_[place.word] == place.letter; }
  Marks MarksAt(Place place) { return StartsWord(place) ? words_->MarksBefore(place.word) : 0; }

  const Dictionary* dictionary_ = nullptr;
  const RuleTree* tree_ = nullptr;
  Words* words_ = nullptr;
  const uint8_t* letters_ = nullptr;
  const uint32_t* starts_ = nullptr;
  uint32_t limit_ = 0;
  uint64_t resumes_inside_words_ = 0;  // A bit per letter, modulo 64.
  std::vector<Thread> threads_;
  std::vector<Match> matches_;
};

}  // namespace airlock::text
