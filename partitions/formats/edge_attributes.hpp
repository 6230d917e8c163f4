#pragma once
// Rules shared by all formats whose edges have named attributes.

#include "partitions/formats/graph_format.hpp"

namespace lockstep {

struct EdgeAttribute {
  std::string name;
  bool is_numeric = false;
};

struct WeightSelection {
  std::optional<size_t> index;  // into the attributes
  std::string error;            // for `Graph::weight_error`
};

/// Whether `name` is "weight" or a synonym, such as "length" or "cost".
bool is_weight_name(const std::string& name);

/// The weight that `options.columns` names, if it names one. Throws if it has more than three entries.
std::optional<std::string> get_requested_weight(const ReadOptions& options);

/// Selects the attribute that `options.columns` names, or else "weight", or else the only synonym of it. Any
/// other numeric attribute might be the weight, which is reported in `error`.
WeightSelection select_weight(std::span<const EdgeAttribute> attributes, const ReadOptions& options,
                              const std::string& label);

/// Collective: the direction of a graph with one `is_directed` flag per edge. In a mixed graph, appends the
/// reverse of each undirected edge.
Declared resolve_edge_directions(const Communicator& comm, EdgeList& edges,
                                 const Array<uint8_t>& is_directed);

}  // namespace lockstep
