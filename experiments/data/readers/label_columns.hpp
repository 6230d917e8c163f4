#pragma once

#include "experiments/data/dataset.hpp"
#include "experiments/data/readers/text_table.hpp"

namespace lockstep {

/// Collective: sets the node labels of `data` from `columns` of `table`, whose local rows belong to the nodes
/// `node_ids`. One column may hold class names; several must hold numbers or booleans.
void read_label_columns(const DataRequest& request, TextTable& table, const std::vector<size_t>& columns,
                        const Array<int64_t>& node_ids, Dataset& data);

}  // namespace lockstep
