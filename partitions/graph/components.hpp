#pragma once

#include "partitions/graph/graph.hpp"

namespace lockstep {

/// Collective: for each node of this rank's range, the least id in its (weakly) connected component.
/// This is bookkeeping in O(log n) bulk steps, not a node program.
Array<int64_t> component_labels(const Graph& graph);

}  // namespace lockstep
