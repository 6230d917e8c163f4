#pragma once

#include <span>
#include <string_view>

#include "partitions/graph/ids.hpp"
#include "partitions/graph/node_names.hpp"
#include "partitions/mpi/table.hpp"

namespace lockstep {

/// Edges as a reader or a generator makes them: any rank may hold any, with loops and repeats.
struct EdgeList {
  Array<int64_t> ends;    // source, target, source, target, ...
  Array<double> weights;  // one per edge if `weighted`
  bool weighted = false;  // the same on all ranks
  bool directed = false;

  size_t size() const { return ends.size() / 2; }
  void add(int64_t source, int64_t target) {
    ends.push_back(source);
    ends.push_back(target);
  }
  /// Joins what several threads made.
  static EdgeList join(std::vector<EdgeList>&& parts);

  /// A hash that adds up to 0 over an arc and its reverse.
  static uint64_t signed_hash(int64_t source, int64_t target, double weight);
  /// Collective. If every arc has its reverse, of equal weight if `weighted`, keeps one of each pair and
  /// returns true.
  bool fold_if_symmetric(const Communicator& comm);
};

/// The ports of a sequence of nodes. A node's ports are ordered by the neighbour's global id, an incoming
/// arc before an outgoing one.
template <class Id>
struct Ports {
  Array<size_t> offsets{0};
  Array<Id> neighbours;
  Array<double> weights;        // empty unless the graph is weighted
  Array<Direction> directions;  // empty unless it is directed

  size_t degree(size_t node) const { return offsets[node + 1] - offsets[node]; }
  std::span<const Id> of(size_t node) const { return {neighbours.data() + offsets[node], degree(node)}; }
  double weight(size_t port) const { return weights.empty() ? 1.0 : weights[port]; }
  Direction direction(size_t port) const { return directions.empty() ? Direction::both : directions[port]; }
};

/// What is true of the whole graph, and known to every rank.
struct GraphFacts {
  int64_t nodes = 0;
  int64_t links = 0;       // edges, or arcs if directed
  int64_t max_degree = 0;  // in ports
  bool directed = false;
  bool weighted = false;
};

/// A simple graph before partitioning: each rank holds the ports of a range of global ids.
struct Graph {
  Communicator comm;
  GraphFacts facts;
  Ranges nodes;
  Ports<GlobalId> ports;
  NodeNames names;
  int64_t dropped_loops = 0;
  int64_t merged_duplicates = 0;

  /// For a collection, taken as a disjoint union: which graph each node is in, cut like `nodes`.
  Table<int64_t> graph_of;
  int64_t graph_count = 1;

  /// Non-empty if the input has numeric edge attributes and none is known to be the weight. The graph is then
  /// unweighted, and this is the message of `require_resolved_weights`.
  std::string weight_error;

  /// Throws InputError if `weight_error` is set. Called before any computation that depends on the weights.
  void require_resolved_weights() const;
  GlobalId id(size_t row) const { return global_id(nodes.begin() + static_cast<int64_t>(row)); }
  /// The ids of this rank's range.
  Array<GlobalId> ids() const;
  /// Collective: sets the counts in `facts` from the ports.
  void count_facts();
  /// Collective: a hash of the nodes and of which pairs are adjacent, whatever the rank count.
  uint64_t fingerprint() const;
};

/// Collective: drops loops and merges repeats, keeping the least weight. The ends are global ids.
Graph build_graph(const Communicator& comm, EdgeList edges, NodeNames names);

/// Calls `visit(source, target, weight)` once for each edge or arc that starts in this rank's range.
/// An edge starts at its lower end, unless `flipped(low, high)`.
template <class Visit, class Flipped = bool (*)(GlobalId, GlobalId)>
void for_each_link(
    const Graph& graph, const Visit& visit, Flipped flipped = [](GlobalId, GlobalId) { return false; }) {
  const Ports<GlobalId>& ports = graph.ports;
  for (size_t row = 0; row < graph.nodes.count(); ++row) {
    const GlobalId node = graph.id(row);
    for (size_t port = ports.offsets[row]; port < ports.offsets[row + 1]; ++port) {
      const GlobalId other = ports.neighbours[port];
      const bool starts_here = graph.facts.directed
                                   ? ports.directions[port] == Direction::out
                                   : (node < other) != flipped(std::min(node, other), std::max(node, other));
      if (starts_here) visit(node, other, ports.weight(port));
    }
  }
}

}  // namespace lockstep
