// Runs the rules over words. A filter passes over nearly all of them; from one that may open a pattern, words are
// looked up for as long as some pattern is under way. There is no backtracking.
#pragma once

#include <array>
#include <optional>
#include <vector>

#include "text/screen/rules.h"
#include "text/screen/words.h"

namespace airlock::text {

struct Match {
  uint32_t begin;  // In the text.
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

  // A pattern under way. There is one for a node at most: a later arrival can go wherever an earlier one can.
  struct Thread {
    const Node* node;
    uint32_t node_id;
    SetId set;        // The node's.
    Place resume;     // After its last term.
    uint32_t origin;  // The word it started in.
    int16_t gap;      // The widest that it may yet skip.
    bool crosses_sentences;
  };

  struct Move {
    const Edge* edge;
    uint32_t hit, origin;
  };

  void ReadWord(uint32_t word, bool may_open);
  void DropThreadsOutOfReach(uint32_t word);
  bool MayAdvance(Place place) const;
  void Visit(Place place, bool may_open);
  void Advance(Place place, const Hits& hits);
  void Follow(const Edge& edge, Place place, Place end, uint32_t origin);
  void End(const Node& node, Place place, Place end, uint32_t origin);
  std::optional<uint32_t> FindBefore(SetId set, uint32_t gap, Marks barriers, uint32_t word);
  bool ComesAfter(SetId set, uint32_t word);
  bool ComesBefore(SetId set, Place end);

  const Hits& Recall(Place place, Hits& spare);
  void LookUp(Place place, Hits& hits);
  void DropWorseReadings(Place place, Hits& hits) const;
  void Compare(const Term& term, Place place, Hits& hits);

  Initials::Probe InitialsAt(Place place) const {
    return {letters_ + place.letter, starts_[place.word + 1] - place.letter};
  }
  std::span<const Thread> threads() const { return {threads_.data(), thread_count_}; }
  bool StartsWord(Place place) const { return starts_[place.word] == place.letter; }
  Marks MarksAt(Place place) { return StartsWord(place) ? words_->MarksBefore(place.word) : 0; }

  const Dictionary* dictionary_ = nullptr;
  const RuleTree* tree_ = nullptr;
  Words* words_ = nullptr;
  const uint8_t* letters_ = nullptr;
  const uint32_t* starts_ = nullptr;
  uint32_t limit_ = 0;
  uint64_t resumes_inside_words_ = 0;  // A bit per letter, modulo 64.
  uint32_t sentence_start_ = 0;
  std::vector<Thread> threads_;  // With room for every node.
  uint32_t thread_count_ = 0;
  std::vector<uint32_t> thread_of_node_;  // Stale entries are told by their thread's node.
  std::vector<Move> moves_;
  std::vector<const Thread*> movers_;
  // What was found at the latest places, by word. A pattern that ends looks back at them.
  static constexpr uint32_t kRemembered = 8;
  std::array<Hits, kRemembered> remembered_;
  std::array<uint32_t, kRemembered> remembered_letters_{};
  std::vector<uint64_t> openers_;  // A bit per word.
  // Many patterns end together and ask ComesAfter the same thing.
  struct {
    SetId set;
    uint32_t word;
    bool answer;
  } asked_{};
  std::vector<Match> matches_;
};

}  // namespace airlock::text
