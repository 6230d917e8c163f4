#pragma once

#include "models/isomorphism/graph_test.hpp"

namespace lockstep {

/// Collective over the team: for each node, the sum of `weight(shape)` over the connected induced subgraphs
/// of 2 to `largest` nodes that contain it. A shape has no colours or labels.
Colours sum_over_substructures(const ColouredGraph& graph, size_t largest,
                               const std::function<Colour(const ColouredGraph& shape)>& weight,
                               const Team& team = {});

}  // namespace lockstep
