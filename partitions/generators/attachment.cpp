// Families that grow a node at a time. Each node's choices are recomputed from coins where they are needed,
// so no rank waits for another.
#include "partitions/generators/generator.hpp"

namespace lockstep {
namespace {

void tree(Generation& graph) {
  const auto n = static_cast<double>(graph.settings.integer("n", 1));
  const int64_t arity = graph.settings.integer_or("arity", 0, 1);
  graph.for_each_item(graph.declare(n, n) - 1, [arity, key = graph.key](int64_t earlier, EdgeList& edges) {
    const int64_t child = earlier + 1;
    edges.add(arity > 0 ? earlier / arity : static_cast<int64_t>(Coins(key, child).below(child)), child);
  });
}

/// Preferential attachment by copying a random end of an earlier edge (Batagelj and Brandes), chased through
/// the coins as Sanders and Schulz do. Node m starts it, joined to all before it.
void barabasi_albert(Generation& graph) {
  const int64_t n = graph.settings.integer("n", 2);
  const int64_t m = graph.settings.integer("m", 1, n - 1);
  graph.declare(static_cast<double>(n), static_cast<double>(n) * static_cast<double>(m));
  graph.for_each_item((n - m) * m, [m, key = graph.key](int64_t edge, EdgeList& edges) {
    int64_t end = 2 * edge + 1;
    while (end % 2 == 1 && end / 2 >= m)
      end = static_cast<int64_t>(Coins(key, end).below(end / 2 / m * m * 2));
    edges.add(m + edge / m, end % 2 == 0 ? m + end / 2 / m : end / 2);
  });
}

const Register<Generator> tree_entry(
    {"tree", "each node joins a random earlier one; with arity, a complete tree", {"n", "arity"}, tree});
const Register<Generator> preferential({"barabasi-albert",
                                        "each node draws m earlier ones in proportion to their degrees",
                                        {"n", "m"},
                                        barabasi_albert});

}  // namespace
}  // namespace lockstep
