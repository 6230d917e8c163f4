#pragma once

#include "models/isomorphism/graph_test.hpp"

namespace lockstep {

/// Collective over the team. Folklore 2-WL: a node's colour is that of the pair (v, v), and of all pairs.
Colours folklore_colours(const ColouredGraph& graph, const Team& team = {}, Depth depth = {});
Effort folklore_effort(double nodes, Depth depth = {});

}  // namespace lockstep
