#include "experiments/data/generated/shapes.hpp"

#include <numeric>

#include "partitions/generators/generator.hpp"

namespace lockstep {

SmallGraph small_graph_of(const Graph& whole) {
  SmallGraph graph(whole.facts.nodes);
  for (uint32_t u = 0; u < graph.size(); ++u) {
    for (const GlobalId v : whole.ports.of(u)) {
      if (u < v) graph.link(u, v);
    }
  }
  return graph;
}

SmallGraph generated_graph(const std::string& spec, Coins& coins) {
  return small_graph_of(generate_graph({}, spec, coins()));
}

SmallGraph complete_graph(uint32_t nodes) {
  return graph_where(nodes, [](uint32_t, uint32_t) { return true; });
}

SmallGraph grid(uint32_t nodes, uint32_t columns) {
  return graph_where(
      nodes, [&](uint32_t u, uint32_t v) { return v == u + columns || (v == u + 1 && v % columns > 0); });
}

SmallGraph rings(const std::vector<uint32_t>& lengths) {
  SmallGraph graph(std::accumulate(lengths.begin(), lengths.end(), size_t{0}));
  uint32_t first = 0;
  for (const uint32_t length : lengths) {
    for (uint32_t i = 0; i < length; ++i) graph.link(first + i, first + (i + 1) % length);
    first += length;
  }
  return graph;
}

void add_random_edges(SmallGraph& graph, size_t count, Coins& coins, uint32_t first) {
  const auto any_node = [&] { return first + static_cast<uint32_t>(coins.below(graph.size() - first)); };
  for (const size_t wanted = graph.edge_count() + count; graph.edge_count() < wanted;) {
    const uint32_t u = any_node();
    const uint32_t v = any_node();
    if (u != v && !graph.adjacent(u, v)) graph.link(u, v);
  }
}

bool is_connected(const SmallGraph& graph) { return BallFinder().find(graph, 0).size() == graph.size(); }

std::vector<uint32_t> random_order(uint32_t size, Coins& coins) {
  std::vector<uint32_t> order(size);
  std::iota(order.begin(), order.end(), 0);
  shuffle(order, coins);
  return order;
}

}  // namespace lockstep
