#pragma once

#include "partitions/graph/graph.hpp"

namespace lockstep {

/// Ids as a model's input: each graph's n nodes get 0, 1 / n, 2 / n, ... in a fixed random order, so that an
/// id says nothing about the order in the file.
class NodeIds {
 public:
  NodeIds() = default;
  /// Collective.
  explicit NodeIds(const Graph& graph);

  float operator()(int64_t node) const;

 private:
  Array<int64_t> starts_;  // each graph's first node, ascending, and then the node count
};

}  // namespace lockstep
