#pragma once
// Edge weights and edge features. In a data set with edge features, a port's entry in `graph.ports.weights`
// is its row index in `edge_features` and `edge_weights`.

#include "experiments/data/dataset.hpp"

namespace lockstep {

/// Collective: builds `data.graph` from `edges`, whose global record order is the row order of
/// `data.edge_features`. Pairs of opposite arcs become undirected edges unless their weights or features
/// differ, in which case the graph is directed.
void build_attributed_graph(const DataRequest& request, EdgeList edges, NodeNames names, Declared declared,
                            Dataset& data);

/// Collective: links the ports of the finished `data.graph` to the rows of `data.edge_features`. `records`
/// has the graph's edges in that row order. A repeated edge gets its first row.
void attach_edge_records(EdgeList records, Dataset& data);

/// Whether the input gives edge weights.
bool has_edge_weights(const Dataset& data);

/// Collective: resolves `port_values`, the `ports.weights` of `data.graph` or of a share of it, to edge
/// weights. NaN entries stay NaN. Requires `has_edge_weights(data)`.
Array<double> get_port_weights(const Dataset& data, const Array<double>& port_values);

}  // namespace lockstep
