#pragma once
// Refusals for problems whose work or answer is quadratic. All are collective.

#include "partitions/graph/share.hpp"

namespace lockstep {

/// Refuses a graph on which a search from every node would cross more than `most_work` ports for each rank,
/// or whose pairs of connected nodes do not fit in memory.
void admit_all_pairs(const Share& share, std::string_view what, double most_work, double bytes_per_pair);

}  // namespace lockstep
