#pragma once

#include <string>

#include "partitions/graph/share.hpp"

namespace lockstep {

struct PartitionOptions {
  std::string method = "metis";  // metis, metis-direct, block, hash, or the path of a saved partition
  uint64_t seed = 0;
  /// METIS balances the sum over a part's nodes of (degree + node_cost). Negative: the default.
  int64_t node_cost = -1;
};

/// Whether `name` is a method, as opposed to the path of a saved partition.
bool is_partition_method(const std::string& name);

/// Collective: the part of each node of this rank's range.
Array<int> partition(const Graph& graph, int parts, const PartitionOptions& options);

/// Collective: partitions into one part per rank and moves the ports there.
Share partition_and_distribute(Graph& graph, const PartitionOptions& options);

struct PartitionQuality {
  int64_t edge_cut = 0;
  int64_t halo_nodes = 0;  // ghosts, summed over the parts
  int64_t max_neighbour_parts = 0;
  // The largest part over the mean: in what METIS balances, in nodes and in ports.
  double imbalance = 1;
  double node_imbalance = 1;
  double edge_imbalance = 1;
};

/// Collective.
PartitionQuality measure_partition(const Graph& graph, int parts, const Array<int>& part_of,
                                   const PartitionOptions& options);

}  // namespace lockstep
