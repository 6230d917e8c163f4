#pragma once

#include "runtime/learned/learner.hpp"

namespace lockstep {

/// The overlay in which a node hears every other node of its graph. A broadcast on it is a collective, and
/// its links have edge features of 0. Sums and means of what was sent cost one pass over the nodes; anything
/// else on the ports makes all n (n - 1) links.
Learner complete_graph(const Learner& self);

bool is_complete_graph(const Learner& self);

/// A collective: at each node of the input graph, the mean of `x` over the node's graph.
NodeValue compute_graph_mean(NodeValue x);

}  // namespace lockstep
