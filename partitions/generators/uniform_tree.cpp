#include "partitions/generators/generator.hpp"

namespace lockstep {
namespace {

/// Node i joins the lesser of i - 1 and a uniform draw, and then the names are shuffled. Every labelled tree
/// is equally likely (Aldous 1990).
void uniform_tree(Generation& graph) {
  const int64_t n = graph.settings.integer("n", 1);
  const int64_t chords = graph.settings.integer_or("chords", 0, 0);
  graph.declare(static_cast<double>(n), static_cast<double>(n) + static_cast<double>(chords));
  // One such shuffle favours some orders of a few nodes.
  const auto name_of = [n, key = graph.key](uint64_t node) {
    for (uint64_t again = 0; again < 3; ++again) node = Permutation(hash_of(key, again), n)(node);
    return static_cast<int64_t>(node);
  };
  graph.for_each_item(n - 1 + chords, [&, key = graph.key](int64_t edge, EdgeList& edges) {
    Coins coins(key, edge);
    const uint64_t drawn = coins.below(n);
    const bool in_tree = edge < n - 1;
    const uint64_t from = in_tree ? std::min<uint64_t>(drawn, edge) : drawn;
    const uint64_t to = in_tree ? edge + 1 : coins.below(n);
    edges.add(name_of(from), name_of(to));
  });
}

const Register<Generator> uniform_tree_generator(
    {"uniform-tree",
     "any tree on n nodes, equally likely; with chords, so many more random pairs",
     {"n", "chords"},
     uniform_tree});

}  // namespace
}  // namespace lockstep
