#pragma once
// Scenes whose ports stand for more ports than they are: a sample of a graph's, or a coarse graph's.

#include "runtime/learned/learner.hpp"

namespace lockstep {

/// The scene's inputs for `weigh_ports`: how many neighbours each node hears in the whole graph, and for how
/// many of its ports there each port here stands. All ports of such a scene are heard.
constexpr const char* whole_degrees_input = "whole degrees";
constexpr const char* port_weights_input = "port weights";
/// Each node's sum of the first edge feature over its ports in the whole graph.
constexpr const char* weighted_degrees_input = "weighted degrees";

/// Call before the model's code. From then on `degree`, `sum`, `mean` and `softmax` estimate what they would
/// give on the whole graph, so that no layer needs to know. `min` and `max` see the ports that there are.
void weigh_ports(const Learner& self);

/// The sum of the edge weights, which are the only edge feature. On a sample it is exact, as `degree` is.
NodeValue compute_weighted_degree(const Learner& self);

/// For `sum`: the value times the weights of its ports, if they have any.
Operation* weighted_by_ports(Operation* per_port);

}  // namespace lockstep
