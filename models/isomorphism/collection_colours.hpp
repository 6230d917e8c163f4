#pragma once

#include "models/isomorphism/graph_test.hpp"

namespace lockstep {

/// A collection dealt out like cards: graph g is at place g / ranks of rank g % ranks.
struct DealtGraphs {
  Communicator comm;
  int64_t total = 0;
  std::vector<ColouredGraph> own = {};

  int64_t index_of(size_t place) const { return static_cast<int64_t>(place) * comm.size() + comm.rank(); }
};

struct CollectionColours {
  Colours of_graphs;  // of all, on every rank
  Colours of_nodes;   // of this rank's graphs, end to end, if the test colours nodes
  double estimated_steps = 0;
};

/// Collective. Refuses, before it starts, what would take more than `most_steps` or cannot fit in memory.
/// `what` names the job in that message.
CollectionColours colour_collection(const DealtGraphs& graphs, const Colouring& test, double most_steps,
                                    const std::string& what);

}  // namespace lockstep
