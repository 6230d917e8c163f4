#pragma once
// Generated tasks that consist of many small graphs.

#include <functional>

#include "experiments/data/dataset.hpp"
#include "experiments/data/generated/shapes.hpp"

namespace lockstep {

/// One graph of a collection. Features are a row per node, and labels a row per node or one for the graph.
struct LabelledGraph {
  SmallGraph graph;
  std::vector<int64_t> categories = {};
  std::vector<float> numbers = {};
  std::vector<float> labels = {};
  Role role = Role::train;
  /// A row per edge in the order of `for_each_edge`; or one for the arc from u to v and one for that back.
  std::vector<float> edge_numbers = {};
};

/// What an edge of a made graph becomes: itself, two arcs whose features may differ, or one arc from its
/// higher end to its lower.
enum class Links { edges, both_ways, towards_lower };

struct CollectionPlan {
  int64_t graphs = 0;
  double mean_nodes = 0;  // these two are for refusing what cannot fit
  double mean_edges = 0;
  bool labels_graphs = true;
  int64_t period = INT64_MAX;  // graphs so far apart get the same coins, and so the same numbering
  Links links = Links::edges;
};

/// Collective: the data set of the graphs `make(index, coins)`, each with its nodes renumbered at random.
/// Each thread of each rank calls a copy of `make`, for a range of indices.
Dataset generate_collection(const DataRequest& request, const CollectionPlan& plan,
                            const std::function<LabelledGraph(int64_t, Coins&)>& make);

/// Collective: the disjoint union of the ranks' graphs. Each rank numbers its own nodes from 0, and
/// `graph_of` says which of all `graphs` each is in. Weighted edges get the numbers of their features' rows.
Graph union_of_graphs(const Communicator& comm, EdgeList edges, Array<int64_t> graph_of, int64_t graphs);

/// The first graphs train, the next validate and the rest test, in the proportions of `parts`.
Role role_by_place(int64_t index, int64_t graphs, const std::array<int64_t, 3>& parts);

/// Of a graph's `values`, which `names` name, the one that the setting "target" names, or with "all" each.
class TargetChoice {
 public:
  TargetChoice(const Settings& settings, std::vector<std::string> names);
  std::vector<float> of(std::vector<float> values) const;

 private:
  size_t chosen_;
};

}  // namespace lockstep
