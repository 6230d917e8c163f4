#include "experiments/data/replicate.hpp"

#include "partitions/mpi/job_memory.hpp"

namespace lockstep {

double bytes_held(const Dataset& data) {
  const auto bytes = [](const auto&... arrays) { return (std::span(arrays).size_bytes() + ...); };
  const Ports<GlobalId>& ports = data.graph.ports;
  return static_cast<double>(data.graph.comm.sum(
      bytes(ports.offsets, ports.neighbours, ports.weights, data.node_features.numbers.values,
            data.node_features.categories.values, data.edge_features.numbers.values,
            data.edge_features.categories.values, data.labels.values)));
}

Dataset replicated(Dataset data) {
  Graph& graph = data.graph;
  const Communicator comm = graph.comm;
  constexpr double copies = 2;  // as read, and as the model takes it
  require_job_memory(comm, copies * bytes_held(data) * comm.size(), "a copy of the data for each rank");
  const Communicator alone;
  const auto join = [&](auto&... arrays) { ((arrays = comm.gather_everywhere(arrays)), ...); };
  const auto join_tables = [&](auto&... tables) {
    join(tables.values...);
    ((tables.rows = Ranges::even(alone, tables.rows.total())), ...);
  };
  join_tables(graph.graph_of, data.node_features.numbers, data.node_features.categories,
              data.edge_features.numbers, data.edge_features.categories, data.edge_weights, data.labels,
              data.split, data.hints);

  Ports<GlobalId>& ports = graph.ports;
  Array<size_t> degrees(graph.nodes.count());
  for (size_t row = 0; row < degrees.size(); ++row) degrees[row] = ports.degree(row);
  join(degrees, ports.neighbours, ports.weights, ports.directions);
  ports.offsets.assign(degrees.size() + 1, 0);
  std::partial_sum(degrees.begin(), degrees.end(), ports.offsets.begin() + 1);
  graph.comm = alone;
  graph.nodes = Ranges::even(alone, graph.facts.nodes);
  graph.names = NodeNames(graph.facts.nodes, 0);
  return data;
}

}  // namespace lockstep
