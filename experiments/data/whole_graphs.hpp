#pragma once

#include "experiments/data/dataset.hpp"
#include "models/isomorphism/collection_colours.hpp"

namespace lockstep {

/// Collective: moves each graph of a data set to one rank, with nodes and arcs in the order of their ids.
/// Directions always label the arcs; features and weights colour nodes and arcs `with_features`.
DealtGraphs deal_graphs(const Dataset& data, bool with_features = true);

}  // namespace lockstep
