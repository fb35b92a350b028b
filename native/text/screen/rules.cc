// Reads the lines `class NAME TERM...`, `group CODE GRADE DIRECTION` and `rule PATTERN`. See docs/screening.md.
#include "text/screen/rules.h"

#include <algorithm>
#include <charconv>
#include <stdexcept>
#include <unordered_map>

#include "text/unicode.h"

namespace airlock::text {
namespace {

using std::string_view;

// Keeps a whole match within the overlap between two chunks of text.
constexpr unsigned kMaxGapWords = 20;
constexpr size_t kMaxItems = 16;
constexpr ptrdiff_t kMaxOptionalItems = 5;

[[noreturn]] void Refuse(string_view cause, string_view where) {
  throw std::invalid_argument(std::string(cause) + ": " + std::string(where));
}

// Takes the next field off the front of `text`.
string_view Take(string_view& text, char separator) {
  text.remove_prefix(std::min(text.find_first_not_of(separator), text.size()));
  const string_view field = text.substr(0, text.find(separator));
  text.remove_prefix(field.size());
  return field;
}

bool IsWrapped(string_view text, char open, char close) {
  return text.size() > 2 && text.front() == open && text.back() == close;
}

Term ReadTerm(string_view spelling) {
  Term term;
  const std::string padded = std::string(spelling) + '\0' + '\0' + '\0';
  bool word_ended = false;
  for (size_t at = 0; at < spelling.size();) {
    const DecodedCharacter decoded = DecodeUtf8(reinterpret_cast<const uint8_t*>(padded.data()) + at);
    const Character character = Describe(decoded.code_point);
    if (term.length + character.length > Term::kMaxLength) Refuse("a term is longer than 40 letters", spelling);
    for (uint8_t i = 0; i < character.length; ++i) term.letters[term.length++] = character.bytes[i];
    term.spans_words |= word_ended && character.length > 0;
    word_ended |= character.kind == CharacterKind::kSeparator || character.kind == CharacterKind::kSyllable;
    at += decoded.size;
  }
  if (term.length == 0) Refuse("a term has no letters", spelling);
  if (spelling.back() == '*') term.kind = Term::Kind::kStem;
  if (spelling.back() == '~') term.kind = Term::Kind::kKeyWord;
  if (term.kind == Term::Kind::kStem && term.length < 4) Refuse("a stem needs 4 letters", spelling);
  if (term.kind == Term::Kind::kKeyWord && term.length < Term::kLongKey) Refuse("a key word needs 6 letters", spelling);
  return term;
}

// One space-separated piece of a pattern.
struct Item {
  enum class Kind { kTerms, kGap, kMarks, kNoMarks } kind = Kind::kTerms;
  bool is_optional = false;
  Step step;
  Marks marks = 0;
};

Marks ReadMarks(string_view text) {
  if (text == "^") return kLineMark;
  if (text == ".") return kLineMark | kStopMark;
  Marks marks = 0;
  for (const char each : text.substr(1, text.size() - 2)) {
    const Marks mark = each == 'n' ? kLineMark : each == 's' ? kStopMark : MarkOf(static_cast<uint8_t>(each));
    if (mark == 0) Refuse("parentheses hold only ASCII punctuation, n and s", text);
    marks |= mark;
  }
  return marks;
}

Step ReadGap(string_view text) {
  Step step;
  step.crosses_sentences = text.starts_with("~~");
  const char* end = text.data() + text.size();
  unsigned words = 0;
  const auto read = std::from_chars(text.data() + (step.crosses_sentences ? 2 : 1), end, words);
  if (read.ec != std::errc() || read.ptr != end || words > kMaxGapWords) Refuse("a gap is from ~0 to ~20", text);
  step.gap = static_cast<uint8_t>(2 * words);
  return step;
}

void AddMarks(const Item& item, MarkTest& test, string_view pattern) {
  if (item.kind == Item::Kind::kNoMarks) {
    test.none_of |= item.marks;
    return;
  }
  if (test.one_of[1] != 0) Refuse("more than two punctuation tests in a row", pattern);
  test.one_of[test.one_of[0] != 0] = item.marks;
}

// The steps of a pattern with the optional items that `chosen` has a bit for.
std::vector<Step> Choose(const std::vector<Item>& items, unsigned chosen, string_view pattern) {
  std::vector<Step> steps;
  Step next;
  bool follows_terms = false;
  for (const Item& item : items) {
    const bool is_left_out = item.is_optional && (chosen & 1) == 0;
    chosen >>= item.is_optional;
    if (is_left_out) continue;
    if (item.kind == Item::Kind::kTerms) {
      next.set = item.step.set, next.repeats = item.step.repeats;
      if (steps.empty()) next.gap = 0, next.crosses_sentences = false;
      steps.push_back(next);
      next = {}, follows_terms = true;
    } else if (item.kind == Item::Kind::kGap) {
      if (!next.before.IsEmpty()) Refuse("punctuation is tested only next to a word", pattern);
      next.gap = std::max(next.gap, item.step.gap);
      next.crosses_sentences |= item.step.crosses_sentences;
      follows_terms = false;
    } else {
      AddMarks(item, follows_terms ? steps.back().after : next.before, pattern);
    }
  }
  if (steps.empty()) Refuse("a pattern needs a word that is not optional", pattern);
  if (next != Step{}) Refuse("a pattern cannot end with a gap", pattern);
  return steps;
}

class Compiler {
 public:
  std::shared_ptr<const RuleSet> Compile(string_view source) {
    for (string_view line; !(line = Take(source, '\n')).empty();) {
      const string_view keyword = Take(line, ' ');
      if (keyword == "class") {
        ReadClass(line);
      } else if (keyword == "group") {
        ReadGroup(line);
      } else if (keyword == "rule" && directions_ != 0) {
        ReadRule(line.substr(line.empty() ? 0 : 1));
      } else {
        Refuse("unexpected line", keyword);
      }
    }
    for (RuleTree& tree : rules_->trees) {
      for (Node& node : std::span(tree.nodes).subspan(1)) node.set = UnionOf(node.edges);
    }
    std::vector<Opening> openings(sets_.size());
    for (RuleTree& tree : rules_->trees) tree.Index(openings);
    rules_->dictionary.Build(terms_, memberships_, unions_, openings);
    SequelsBySet sequels;
    for (auto& by_set : sequels) by_set.resize(sets_.size());
    for (RuleTree& tree : rules_->trees) tree.PointToInitials(rules_->dictionary), tree.ListSequels(sequels);
    rules_->openers.Build(rules_->dictionary, openings, sequels);
    return rules_;
  }

 private:
  SetId UnionOf(const std::vector<Edge>& edges) {
    if (edges.size() <= 1) return edges.empty() ? kNoSet : edges[0].step.set;
    std::vector<SetId> parts;
    for (const Edge& edge : edges) parts.push_back(edge.step.set);
    return unions_.try_emplace(parts, static_cast<SetId>(sets_.size() + unions_.size())).first->second;
  }

  uint32_t AddTerm(string_view spelling) {
    terms_.push_back(ReadTerm(spelling));
    return static_cast<uint32_t>(terms_.size() - 1);
  }

  // Each language adds to the same classes.
  void ReadClass(string_view line) {
    auto& members = classes_[Take(line, ' ')];
    for (string_view term; !(term = Take(line, ' ')).empty();) members.push_back(AddTerm(term));
  }

  template <size_t kCount>
  static size_t OneOf(string_view name, const string_view (&names)[kCount]) {
    const auto index = static_cast<size_t>(std::find(names, names + kCount, name) - names);
    if (index == kCount) Refuse("unknown name", name);
    return index;
  }

  void ReadGroup(string_view line) {
    ending_.code = static_cast<Code>(OneOf(Take(line, ' '), kCodeNames));
    ending_.grade = static_cast<Grade>(OneOf(Take(line, ' '), {"cue", "hint", "weak", "strong"}));
    if (ending_.grade < Grade::kWeak) ending_.evidence_group = evidence_groups_++;
    if (evidence_groups_ > kMaxEvidenceGroups) Refuse("too many groups", "cue and hint");
    directions_ = 1 + OneOf(Take(line, ' '), {"answer", "request", "both"});
  }

  SetId ReadSet(string_view text) {
    const auto [entry, is_new] = sets_.try_emplace(text, static_cast<SetId>(sets_.size()));
    for (string_view choice; is_new && !(choice = Take(text, '|')).empty();) {
      if (choice.front() != '@') {
        memberships_.push_back({AddTerm(choice), entry->second});
        continue;
      }
      const auto members = classes_.find(choice.substr(1));
      if (members == classes_.end()) Refuse("no such word class", choice);
      for (const uint32_t term : members->second) memberships_.push_back({term, entry->second});
    }
    return entry->second;
  }

  Item ReadItem(string_view text) {
    Item item;
    if (text.front() == '~') {
      item.kind = Item::Kind::kGap, item.step = ReadGap(text);
    } else if (text == "^" || text == "." || IsWrapped(text, '(', ')')) {
      item.kind = Item::Kind::kMarks, item.marks = ReadMarks(text);
    } else if (text.front() == '!' && IsWrapped(text.substr(1), '(', ')')) {
      item.kind = Item::Kind::kNoMarks, item.marks = ReadMarks(text.substr(1));
    } else {
      item.step.repeats = IsWrapped(text, '{', '}');
      item.is_optional = item.step.repeats || IsWrapped(text, '[', ']');
      const string_view choices = item.is_optional ? text.substr(1, text.size() - 2) : text;
      if (choices.find_first_of("()[]{}!\\") != string_view::npos) Refuse("misplaced bracket, ! or backslash", text);
      item.step.set = ReadSet(choices);
    }
    return item;
  }

  void ReadRule(string_view pattern) {
    Ending ending = ending_;
    std::vector<Item> items;
    for (string_view rest = pattern, text; !(text = Take(rest, ' ')).empty();) {
      const bool is_exception = text.size() > 1 && text[0] == '!' && text[1] != '(';
      const bool is_last = rest.find_first_not_of(' ') == string_view::npos;
      if (is_exception && (items.empty() || is_last)) {
        (items.empty() ? ending.not_after : ending.not_before) = ReadSet(text.substr(1));
      } else if (items.empty() && text.size() > 1 && text[0] == '<') {
        ending.lead = ReadSet(text.substr(1));
      } else if (items.empty() && ending.lead != kNoSet && text[0] == '~') {
        ending.lead_gap = ReadGap(text).gap;
      } else {
        items.push_back(ReadItem(text));
      }
    }
    const auto optional = std::count_if(items.begin(), items.end(), [](const Item& item) { return item.is_optional; });
    if (items.size() > kMaxItems || optional > kMaxOptionalItems) {
      Refuse("a pattern has at most 16 parts, 5 of them optional", pattern);
    }
    for (unsigned chosen = 0; chosen < 1u << optional; ++chosen) {
      const std::vector<Step> steps = Choose(items, chosen, pattern);
      for (size_t direction = 0; direction < 2; ++direction) {
        if ((directions_ >> direction & 1) != 0) rules_->trees[direction].Plant(steps, ending);
      }
    }
  }

  std::shared_ptr<RuleSet> rules_ = std::make_shared<RuleSet>();
  std::vector<Term> terms_;
  std::vector<Dictionary::Membership> memberships_;
  std::unordered_map<string_view, std::vector<uint32_t>> classes_;
  std::unordered_map<string_view, SetId> sets_;
  Dictionary::Unions unions_;
  Ending ending_{0, Code::kCustom, Grade::kWeak};
  uint32_t evidence_groups_ = 0;
  size_t directions_ = 0;  // A bit per Direction.
};

}  // namespace

std::shared_ptr<const RuleSet> CompileRules(string_view source, std::string& error) {
  try {
    return Compiler().Compile(source);
  } catch (const std::invalid_argument& refusal) {
    error = refusal.what();
    return nullptr;
  }
}

}  // namespace airlock::text
