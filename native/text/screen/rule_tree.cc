#include <algorithm>
#include <numeric>

#include "text/screen/rules.h"

namespace airlock::text {

void RuleTree::Plant(const std::vector<Step>& steps, const Ending& ending) {
  uint32_t at = 0;
  for (const Step& step : steps) {
    const auto& edges = nodes[at].edges;
    const auto shared = std::find_if(edges.begin(), edges.end(),
                                     [&](const Edge& edge) { return edge.step == step && edge.target != at; });
    if (shared != edges.end()) {
      at = shared->target;
      continue;
    }
    const auto target = static_cast<uint32_t>(nodes.size());
    nodes[at].edges.push_back({step, target});
    nodes.emplace_back();
    Step again;
    again.set = step.set;
    if (step.repeats) nodes[target].edges.push_back({again, target});
    at = target;
  }
  nodes[at].endings.push_back(ending);
}

void RuleTree::Index(std::vector<Opening>& openings) {
  for (Node& node : nodes) {
    std::stable_sort(node.edges.begin(), node.edges.end(),
                     [](const Edge& a, const Edge& b) { return a.step.gap > b.step.gap; });
    for (const Edge& edge : node.edges) {
      node.widest_gap = std::max(node.widest_gap, edge.step.gap);
      node.crosses_sentences |= edge.step.crosses_sentences;
    }
  }
  std::vector<Edge>& roots = nodes[0].edges;
  std::stable_sort(roots.begin(), roots.end(), [](const Edge& a, const Edge& b) { return a.step.set < b.step.set; });
  first_root_edge.assign(openings.size() + 1, 0);
  for (const Edge& edge : roots) {
    openings[edge.step.set] |= edge.step.before.one_of[0] == 0 ? kAnywhere : kAfterMarks;
    ++first_root_edge[edge.step.set + 1];
  }
  std::partial_sum(first_root_edge.begin(), first_root_edge.end(), first_root_edge.begin());
}

void RuleTree::PointToInitials(const Dictionary& dictionary) {
  for (Node& node : nodes) {
    if (node.set != kNoSet) node.initials = &dictionary.InitialsOfSet(node.set);
  }
}

void RuleTree::ListSequels(SequelsBySet& sequels) const {
  for (const Edge& edge : nodes[0].edges) {
    const Node& node = nodes[edge.target];
    // Either test would do. The later one is nearer the word, and so tells more.
    const auto [first, second] = edge.step.before.one_of;
    const Marks marks = first == 0 ? kAnyMarks : second != 0 ? second : first;
    sequels[first != 0][edge.step.set].push_back(node.endings.empty() ? Sequel{0, marks, node.initials, node.widest_gap}
                                                                      : Sequel{marks});
  }
}

}  // namespace airlock::text
