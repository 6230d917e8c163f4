#pragma once
// The pieces from which tasks build their graphs.

#include <string>

#include "partitions/graph/graph.hpp"
#include "partitions/graph/small_graph.hpp"
#include "partitions/support/random.hpp"

namespace lockstep {

/// Of an undirected graph that one rank holds whole.
SmallGraph small_graph_of(const Graph& whole);
/// One graph of a generator, such as "regular:n=20,d=4".
SmallGraph generated_graph(const std::string& spec, Coins& coins);

/// The graph of the pairs u < v for which `adjacent(u, v)`.
template <class Rule>
SmallGraph graph_where(uint32_t nodes, const Rule& adjacent) {
  SmallGraph graph(nodes);
  for (uint32_t v = 1; v < nodes; ++v) {
    for (uint32_t u = 0; u < v; ++u) {
      if (adjacent(u, v)) graph.link(u, v);
    }
  }
  return graph;
}

SmallGraph complete_graph(uint32_t nodes);
/// Numbered row by row.
SmallGraph grid(uint32_t nodes, uint32_t columns);
/// Disjoint rings of those lengths, each on consecutive nodes.
SmallGraph rings(const std::vector<uint32_t>& lengths);

/// Links so many more pairs of the nodes from `first` on, which must have room for them.
void add_random_edges(SmallGraph& graph, size_t count, Coins& coins, uint32_t first = 0);

bool is_connected(const SmallGraph& graph);

/// The numbers below `size`, shuffled.
std::vector<uint32_t> random_order(uint32_t size, Coins& coins);

}  // namespace lockstep
