#include "partitions/graph/components.hpp"

#include "partitions/graph/id_index.hpp"

namespace lockstep {
namespace {

struct Pair {
  int64_t node;
  int64_t smaller;
};

/// Union-find over the edges that this rank sees. Returns each mentioned node with the least one of its
/// set, which keeps the connectivity in one pair per node.
Array<Pair> local_stars(const Graph& graph) {
  const Array<GlobalId> own = graph.ids();
  const IdIndex index{std::span<const GlobalId>(own), std::span<const GlobalId>(graph.ports.neighbours)};
  Array<size_t> parent(index.size());
  std::iota(parent.begin(), parent.end(), 0);
  const auto root = [&](size_t node) {
    while (parent[node] != node) node = parent[node] = parent[parent[node]];
    return node;
  };
  for (size_t row = 0; row < own.size(); ++row) {
    size_t mine = root(index.place(own[row]));
    for (const GlobalId neighbour : graph.ports.of(row)) {
      if (neighbour > own[row]) break;
      const size_t other = root(index.place(neighbour));
      parent[std::max(mine, other)] = std::min(mine, other);
      mine = std::min(mine, other);
    }
  }
  Array<Pair> stars;
  for (size_t node = 0; node < parent.size(); ++node) {
    if (root(node) != node) stars.push_back({index.ids()[node], index.ids()[root(node)]});
  }
  return stars;
}

}  // namespace

Array<int64_t> component_labels(const Graph& graph) {
  const Communicator& comm = graph.comm;
  Table<int64_t> label{graph.nodes, 1, Array<int64_t>(graph.nodes.count())};
  std::iota(label.values.begin(), label.values.end(), graph.nodes.begin());
  Array<Pair> pairs = local_stars(graph);
  while (comm.any(!pairs.empty())) {
    // Hook each root under the least root it touches, then shorten every path to one step.
    Shuffle to_owner(comm, pairs.size(), [&](size_t i) { return graph.nodes.owner(pairs[i].node); });
    for (const Pair& pair : to_owner.send([&](size_t i) { return pairs[i]; })) {
      *label.row(pair.node) = std::min(*label.row(pair.node), pair.smaller);
    }
    for (bool shortened = true; shortened;) {
      Array<int64_t> next = label.fetch(comm, label.values);
      shortened = comm.any(next != label.values);
      label.values = std::move(next);
    }
    Array<int64_t> ends;
    for (const Pair& pair : pairs) ends.insert(ends.end(), {pair.node, pair.smaller});
    const Array<int64_t> roots = label.fetch(comm, ends);
    pairs.clear();
    for (size_t i = 0; i < roots.size(); i += 2) {
      if (roots[i] != roots[i + 1]) {
        pairs.push_back({std::max(roots[i], roots[i + 1]), std::min(roots[i], roots[i + 1])});
      }
    }
  }
  return std::move(label.values);
}

}  // namespace lockstep
