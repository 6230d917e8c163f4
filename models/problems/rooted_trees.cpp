// Depths that fall towards the parents rule out cycles, so every node can be judged by its neighbours.
#include "models/problems/rooted_trees.hpp"

namespace lockstep {
namespace {

const char* inspect(const Question& question, const Array<TreePlace>& places, LocalId node,
                    bool breadth_first) {
  const Share& share = question.share;
  const TreePlace& place = places[node];
  const bool is_source = share.ids[node] == question.options.source;
  const auto neighbours = share.ports.of(node);
  if (is_source && (place.parent != share.ids[node] || place.depth != 0)) return "the source is not the root";
  if (place == TreePlace{}) {
    const auto in_tree = [&](LocalId other) { return places[other].parent != no_node; };
    return std::ranges::any_of(neighbours, in_tree) ? "a neighbour is in the tree, and it is not" : nullptr;
  }
  if (!is_source && place.depth < 1) return "its depth is not positive";
  bool hangs_on_parent = is_source;
  uint64_t subtree = 1;  // unsigned, since a wrong answer may overflow it
  for (const LocalId other : neighbours) {
    if (share.ids[other] == place.parent) hangs_on_parent = places[other].depth == place.depth - 1;
    if (places[other].parent == share.ids[node]) subtree += static_cast<uint64_t>(places[other].subtree);
    if (breadth_first && places[other].depth < place.depth - 1) return "a neighbour offers a shorter path";
  }
  if (!hangs_on_parent) return "its parent is not a neighbour one step nearer the root";
  if (place.subtree == 0) return "it has not learned the size of its subtree";
  return subtree == static_cast<uint64_t>(place.subtree) ? nullptr
                                                         : "its children's subtrees do not add up to its own";
}

Verdict check_tree(const Question& question, std::span<const TreePlace> answer, bool breadth_first) {
  const Share& share = question.share;
  const Array<TreePlace> places = share.halo.with_ghosts(answer);
  Verdict verdict =
      judge_nodes(share, [&](LocalId node) { return inspect(question, places, node, breadth_first); });
  Array<int64_t> depths(answer.size());
  std::ranges::transform(answer, depths.begin(), &TreePlace::depth);
  verdict.figures = {
      {"reached",
       count_outputs(share, answer, [](const TreePlace& place) { return place.parent != no_node; })},
      {"depth", largest_output(share, depths)}};
  return verdict;
}

}  // namespace

Verdict RootedTree::check(const Question& question, std::span<const Output> answer) {
  return check_tree(question, answer, false);
}

Verdict BreadthFirstTree::check(const Question& question, std::span<const Output> answer) {
  return check_tree(question, answer, true);
}

}  // namespace lockstep
