#pragma once
// How much memory a graph will take, worked out from its size.

#include "partitions/mpi/communicator.hpp"

namespace lockstep {

/// With `near_ids`, edges come in the order of their ends, which are close. Ranges of ids then cut few.
enum class Locality { none, near_ids };

/// What is known of a graph before it is in memory.
struct GraphSize {
  double nodes = 0;
  double edges = 0;
  bool weighted = false;
  bool directed = false;
  Locality locality = Locality::none;
};

/// What the largest rank holds of a graph.
struct ShareSize {
  ShareSize(const GraphSize& graph, int ranks, const std::string& partitioner);

  /// At the peak of each step, in bytes.
  double to_load() const;
  double to_partition() const;
  double to_hold() const;

  GraphSize whole;
  double parts;
  bool by_metis;
  double nodes;
  double ports;
  double cut_ports;
  double ghosts;
};

/// Collective: refuses a graph that cannot fit on these ranks, before memory is taken.
void require_graph_fits(const Communicator& comm, const GraphSize& size, std::string_view what);

}  // namespace lockstep
