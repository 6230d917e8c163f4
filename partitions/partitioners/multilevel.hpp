#pragma once

#include "partitions/partitioners/level.hpp"

namespace lockstep {

// The steps of the default partitioner. All are collective.

/// A part may weigh this much more than the mean.
constexpr double allowed_imbalance = 0.03;
inline int64_t part_limit(int64_t total_weight, int parts) {
  return static_cast<int64_t>((1 + allowed_imbalance) * static_cast<double>(total_weight) / parts);
}

/// Up to this many nodes and ports together, METIS takes a graph as it is.
constexpr int64_t direct_size = 400'000;

/// Gathers the level, on every rank if there are several `tries`, and keeps the one of METIS's k-way
/// partitions that promises the smallest halo. Returns the owned nodes' parts.
Array<int> run_metis(const Level& level, int parts, double imbalance, uint64_t seed, int tries = 1);

/// Whether the graph mixes as fast as a random one of its mean degree, and so has no clusters worth
/// contracting.
bool is_expander(const Share& share, uint64_t seed);

/// Size-constrained label propagation. Returns, for each owned node, an id that its cluster shares.
Array<int64_t> find_clusters(const Level& level, int64_t weight_limit, uint64_t seed);

struct Contraction {
  Level coarse;               // with one node per cluster
  Array<int64_t> coarse_ids;  // of the clusters that this rank knows of
  Array<uint32_t> slots;      // for each node of the finer level, its cluster's place among those
};

Contraction contract(const Level& level, Array<int64_t> clusters);

/// Moves nodes to the part that most of their edges lead to, while it has room.
void refine(const Level& level, int parts, Array<int>& part_of);

}  // namespace lockstep
