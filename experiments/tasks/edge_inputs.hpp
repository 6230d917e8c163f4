#pragma once
// Edge weights as a model input. The setting "edge-weights" is saved with a model that was trained on them.

#include "experiments/data/dataset.hpp"
#include "runtime/routes/scene.hpp"

namespace lockstep {

/// Turns "edge-weights" on if it is unset, the data has weights and the model can read them.
void select_edge_inputs(const Dataset& data, Settings& settings);

/// Throws if the model needs edge weights or edge features that the input has but that could not be read.
void validate_edge_inputs(const Dataset& data, const Settings& settings);

/// Collective: appends each port's edge weight to `port_features` as a last column. Unweighted edges have
/// weight 1.
void append_edge_weights(const Dataset& data, const Share& share, const Settings& settings,
                         Features& port_features);

}  // namespace lockstep
