#pragma once
// Splits that are keyed by node name.

#include "experiments/data/readers/node_table.hpp"
#include "experiments/data/readers/splits.hpp"

namespace lockstep {

/// The columns of `table` that give the split: one of role names, or a boolean mask per role.
std::vector<size_t> find_split_columns(const TextTable& table);

/// Collective: adds the split in `table`, whose local rows belong to `node_ids`, to `data.split`. Throws if
/// a node gets two roles.
void read_split_columns(TextTable& table, const Array<int64_t>& node_ids, Dataset& data);

/// Collective: the same for files with one node name per line.
void read_split_lists(const SplitFiles& files, Dataset& data);

}  // namespace lockstep
