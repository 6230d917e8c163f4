#pragma once

#include <string>

#include "partitions/graph/graph.hpp"

namespace lockstep {

/// Collective: gpmetis's one part per line, under a header that names the graph.
void write_partition(const Graph& graph, int parts, const Array<int>& part_of, const std::string& path);

/// Collective: a file of `write_partition` or of gpmetis. One of another graph or part count is refused.
Array<int> read_partition(const Graph& graph, int parts, const std::string& path);

}  // namespace lockstep
