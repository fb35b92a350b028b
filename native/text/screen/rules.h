// Compiled rules: a tree whose edges are sets of terms, so that patterns which start alike are followed once.
#pragma once

#include <array>
#include <vector>

#include "text/screen/dictionary.h"
#include "text/screen/sequels.h"
#include "text/screen/words.h"
#include "text/screener.h"

namespace airlock::text {

// What the punctuation at one place must hold.
struct MarkTest {
  std::array<Marks, 2> one_of{};  // Zero asks for nothing.
  Marks none_of = 0;

  bool operator==(const MarkTest&) const = default;
  bool IsEmpty() const { return (one_of[0] | none_of) == 0; }
  bool Passes(Marks marks) const {
    return (one_of[0] == 0 || (marks & one_of[0]) != 0) && (one_of[1] == 0 || (marks & one_of[1]) != 0) &&
           (marks & none_of) == 0;
  }
};

// Gaps are measured in half words, since a lone letter or a Han character is less than a word.
struct Step {
  SetId set = kNoSet;
  uint8_t gap = 0;
  bool crosses_sentences = false;
  bool repeats = false;
  MarkTest before, after;

  bool operator==(const Step&) const = default;
};

struct Edge {
  Step step;
  uint32_t target;
  bool tests_marks = !step.before.IsEmpty() || !step.after.IsEmpty();
};

// A cue or a hint is no finding alone: see evidence.h.
enum class Grade : uint8_t { kCue, kHint, kWeak, kStrong };
inline constexpr uint32_t kMaxEvidenceGroups = 32;

struct Ending {
  uint32_t evidence_group;  // Of a cue or a hint.
  Code code;
  Grade grade;
  // A common first word is looked for last, backwards, so that it does not start a pattern everywhere.
  SetId lead = kNoSet;
  uint8_t lead_gap = 0;
  SetId not_after = kNoSet;   // No match right after one of these terms,
  SetId not_before = kNoSet;  // nor right before one of these.
};

struct Node {
  std::vector<Edge> edges;  // Widest gap first. At the root, in order of set.
  std::vector<Ending> endings;
  SetId set = kNoSet;                  // Of the terms on all its edges.
  const Initials* initials = nullptr;  // Of that set.
  uint8_t widest_gap = 0;
  bool crosses_sentences = false;
};

// The patterns for one direction. Node 0 is the root.
struct RuleTree {
  // The steps of building one, in order.
  void Plant(const std::vector<Step>& steps, const Ending& ending);
  void Index(std::vector<Opening>& openings);
  void PointToInitials(const Dictionary& dictionary);
  void ListSequels(SequelsBySet& sequels) const;

  std::vector<Node> nodes{1};
  std::vector<uint32_t> first_root_edge;  // By SetId, and one more.
};

class RuleSet {
 public:
  const RuleTree& TreeFor(Direction direction) const { return trees[static_cast<size_t>(direction)]; }

  Dictionary dictionary;
  OpenerTable openers;
  std::array<RuleTree, 2> trees;
};

}  // namespace airlock::text
