#include "experiments/data/generated/hard_graphs.hpp"

#include <numeric>

namespace lockstep {
namespace {

/// On the pairs (i, j) modulo 4: two are adjacent if they differ by one of the steps.
SmallGraph on_the_torus(const std::vector<std::array<uint32_t, 2>>& steps) {
  SmallGraph graph(16);
  for (uint32_t node = 0; node < graph.size(); ++node) {
    for (const auto [down, across] : steps) {
      const uint32_t other = (node / 4 + down) % 4 * 4 + (node + across) % 4;
      if (!graph.adjacent(node, other)) graph.link(node, other);
    }
  }
  return graph;
}

}  // namespace

SmallGraph limits_1() { return rings({4, 4, 8}); }

SmallGraph limits_2() {
  SmallGraph graph = rings({4, 4, 4, 4});
  for (const auto& [u, v] : {std::pair{1, 3}, {5, 7}, {9, 15}, {11, 13}}) graph.link(u, v);
  return graph;
}

SmallGraph random_rings(Coins& coins, bool with_four_cycle) {
  // Four rows of four nodes, joined by matchings of which two are random: a cycle of length k in the
  // permutation that they compose is a ring of length 4k.
  for (;;) {
    const std::vector<uint32_t> order = random_order(4, coins);
    std::vector<uint32_t> lengths;
    for (uint32_t start = 0; start < order.size(); ++start) {
      uint32_t steps = 1;
      uint32_t at = order[start];
      for (; at > start; at = order[at]) ++steps;
      if (at == start) lengths.push_back(4 * steps);  // each cycle is counted at its least member
    }
    if (std::ranges::contains(lengths, 4) == with_four_cycle) return rings(lengths);
  }
}

SmallGraph skip_circle(uint32_t nodes, uint32_t skip) {
  SmallGraph graph = rings({nodes});
  for (uint32_t node = 0; node < nodes; ++node) {
    if (!graph.adjacent(node, (node + skip) % nodes)) graph.link(node, (node + skip) % nodes);
  }
  return graph;
}

SmallGraph rook() { return on_the_torus({{1, 0}, {2, 0}, {0, 1}, {0, 2}}); }
SmallGraph shrikhande() { return on_the_torus({{1, 0}, {0, 1}, {1, 1}}); }

SmallGraph random_cubic(uint32_t nodes, Coins& coins, const std::function<bool(const SmallGraph&)>& wanted) {
  // It may take thousands of tries, so they share their memory.
  SmallGraph graph(nodes);
  for (std::vector<uint32_t> stubs(3 * nodes);; graph.unlink_all()) {
    std::iota(stubs.begin(), stubs.end(), 0);
    shuffle(stubs, coins);
    for (size_t i = 0; i < stubs.size(); i += 2) {
      const uint32_t u = stubs[i] / 3;
      const uint32_t v = stubs[i + 1] / 3;
      if (u == v || graph.adjacent(u, v)) break;
      graph.link(u, v);
    }
    if (2 * graph.edge_count() == stubs.size() && (!wanted || wanted(graph))) return graph;
  }
}

size_t triangles_at(const SmallGraph& graph, uint32_t node) {
  size_t count = 0;
  for (const uint32_t u : graph.neighbours(node)) {
    count += std::ranges::count_if(graph.neighbours(node),
                                   [&](uint32_t v) { return u < v && graph.adjacent(u, v); });
  }
  return count;
}

}  // namespace lockstep
