#pragma once

#include "partitions/formats/edge_list_metadata.hpp"

namespace lockstep {

/// Nodes that another file names, so that they exist without edges too.
struct KnownNodes {
  Array<std::string_view> names;
  Array<int64_t> ids;  // filled in by the reader
};

/// The headed columns of an edge table that the graph does not use, and the endpoint columns of their rows.
struct UnusedEdgeColumns {
  std::vector<size_t> endpoints;
  std::vector<size_t> attributes;
};

/// Collective: an edge list or a CSV or TSV table of edges. Unless `options` has a format or columns, a table
/// that `is_adjacency_matrix` is read as one, and `known` is ignored. `edit_metadata` adds what another file
/// declares.
Graph read_edge_table(const Communicator& comm, const InputFile& file, const ReadOptions& options,
                      KnownNodes& known, const std::function<void(EdgeListMetadata&)>& edit_metadata = {},
                      UnusedEdgeColumns* unused = nullptr);

}  // namespace lockstep
