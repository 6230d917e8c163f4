#include "experiments/data/edge_attributes.hpp"

#include <bit>
#include <cmath>

#include "partitions/support/random.hpp"

namespace lockstep {
namespace {

/// Collective: whether each arc has a reverse arc with the same entry in `hashes`, which may be empty.
bool has_symmetric_arcs(const Communicator& comm, const EdgeList& edges, const Array<uint64_t>& hashes) {
  uint64_t balance = 0;
  for (size_t edge = 0; edge < edges.size(); ++edge) {
    balance += EdgeList::signed_hash(edges.ends[2 * edge], edges.ends[2 * edge + 1],
                                     hashes.empty() ? 0 : std::bit_cast<double>(hashes[edge] >> 2));
  }
  return comm.sum(balance) == 0;
}

/// Collective: a hash of each local record's weight and features.
Array<uint64_t> hash_edge_attributes(const Communicator& comm, const EdgeList& edges,
                                     const RawFeatures& features) {
  Array<uint64_t> hashes(edges.size(), 0);
  const auto add_values = [&](const auto& values, size_t width) {
    for (size_t i = 0; i < values.size(); ++i)
      hashes[i / width] = hash_of(hashes[i / width], std::bit_cast<uint64_t>(values[i] + 0.0));
  };
  const Ranges records = Ranges::of_counts(comm, edges.size());
  add_values(edges.weights, 1);
  if (!features.numbers.empty())
    add_values(features.numbers.recut(comm, records).values, features.numbers.width);
  if (!features.categories.empty())
    add_values(features.categories.recut(comm, records).values, features.categories.width);
  return hashes;
}

}  // namespace

void build_attributed_graph(const DataRequest& request, EdgeList edges, NodeNames names, Declared declared,
                            Dataset& data) {
  const Communicator& comm = request.comm;
  const bool has_features = !data.edge_features.empty();
  const bool has_weights = edges.weighted;
  const bool has_directional_attributes =
      (has_features || has_weights) && !request.read.directed && has_symmetric_arcs(comm, edges, {}) &&
      !has_symmetric_arcs(comm, edges, hash_edge_attributes(comm, edges, data.edge_features));

  EdgeList records;
  if (has_features && has_weights) records.ends = edges.ends;
  if (has_features && !has_weights) number_edge_records(comm, edges);
  edges.weighted = false;  // the record indices of two opposite arcs differ
  if (!request.read.directed && !has_directional_attributes && edges.fold_if_symmetric(comm)) {
    declared = Declared::undirected;
  } else if (has_directional_attributes || declared == Declared::if_asymmetric) {
    declared = Declared::directed;
  }
  edges.weighted = has_features || has_weights;
  data.graph = finish_graph(comm, std::move(edges), std::move(names), declared, request.read);
  if (has_features && has_weights) attach_edge_records(std::move(records), data);
}

void attach_edge_records(EdgeList records, Dataset& data) {
  Graph& graph = data.graph;
  const Communicator& comm = graph.comm;
  const Ranges rows = Ranges::of_counts(comm, records.size());
  number_edge_records(comm, records);
  records.weighted = true;
  records.directed = graph.facts.directed;
  Ports<GlobalId> indexed = build_graph(comm, std::move(records), NodeNames(graph.facts.nodes, 0)).ports;
  if (comm.any(indexed.offsets != graph.ports.offsets || indexed.neighbours != graph.ports.neighbours))
    throw InputError("the edge features need one row per arc, but some rows stand for two arcs");
  if (graph.facts.weighted) {
    const Array<int64_t> indices(indexed.weights.begin(), indexed.weights.end());
    data.edge_weights = Table<double>::scattered(comm, rows, 1, indices, graph.ports.weights);
  }
  graph.ports.weights = std::move(indexed.weights);
  graph.facts.weighted = true;
}

bool has_edge_weights(const Dataset& data) {
  return data.edge_features.empty() ? data.graph.facts.weighted : !data.edge_weights.empty();
}

Array<double> get_port_weights(const Dataset& data, const Array<double>& port_values) {
  if (data.edge_weights.empty()) return port_values;
  Array<int64_t> rows;
  for (const double value : port_values) rows.push_back(std::isnan(value) ? 0 : static_cast<int64_t>(value));
  Array<double> weights = data.edge_weights.fetch(data.graph.comm, rows);
  for (size_t port = 0; port < weights.size(); ++port) {
    if (std::isnan(port_values[port])) weights[port] = NAN;
  }
  return weights;
}

}  // namespace lockstep
