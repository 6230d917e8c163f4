#pragma once

#include "experiments/data/dataset.hpp"
#include "partitions/formats/edge_table.hpp"

namespace lockstep {

/// Collective: makes the `columns` of the edge table `file`, other than an edge id, the edge features of
/// `data`. If they cannot be parsed, sets `data.edge_feature_error`.
void read_edge_feature_columns(const DataRequest& request, const InputFile& file,
                               const UnusedEdgeColumns& columns, Dataset& data);

}  // namespace lockstep
