#include "experiments/data/whole_graphs.hpp"

namespace lockstep {
namespace {

uint64_t bits_of(double value) { return std::bit_cast<uint64_t>(value + 0.0); }  // -0 is 0

/// Collective: mixes the table's rows at `rows` into `colours`.
template <class T>
void mix_in(const Communicator& comm, const Table<T>& table, const Array<int64_t>& rows, Colours& colours) {
  if (table.empty()) return;
  Table<Colour> hashes{table.rows, 1, Colours(table.rows.count(), 0)};
  for (size_t i = 0; i < table.values.size(); ++i) {
    Colour& hash = hashes.values[i / table.width];
    hash = hash_of(hash,
                   std::is_integral_v<T> ? static_cast<uint64_t>(table.values[i]) : bits_of(table.values[i]));
  }
  std::ranges::transform(colours, hashes.fetch(comm, rows), colours.begin(), hash_of<Colour>);
}

void mix_in(const Communicator& comm, const RawFeatures& features, const Array<int64_t>& rows,
            Colours& colours) {
  mix_in(comm, features.categories, rows, colours);
  mix_in(comm, features.numbers, rows, colours);
}

Colours port_labels(const Dataset& data, bool with_features) {
  const Ports<GlobalId>& ports = data.graph.ports;
  Colours labels(ports.neighbours.size(), ColouredGraph::plain_label);
  if (with_features && !data.edge_features.empty()) {
    const Array<int64_t> rows(ports.weights.begin(), ports.weights.end());
    mix_in(data.graph.comm, data.edge_features, rows, labels);
    mix_in(data.graph.comm, data.edge_weights, rows, labels);
  } else if (with_features) {
    for (size_t port = 0; port < ports.weights.size(); ++port)
      labels[port] = hash_of(labels[port], bits_of(ports.weights[port]));
  }
  for (size_t port = 0; port < ports.directions.size(); ++port)
    labels[port] = hash_of(labels[port], ports.directions[port]);
  return labels;
}

struct NodeRecord {
  int64_t graph;
  int64_t id;
  Colour colour;
};

/// Arcs both ways between two nodes become one arc at each end.
ColouredGraph assemble(std::span<const size_t> members, const Array<NodeRecord>& nodes,
                       const Lists<GlobalId>& neighbours, const Colours& labels) {
  checked_cast<uint32_t>(members.size() + 1, "a graph's node count");
  const auto place_of = [&](int64_t id) -> uint32_t {
    const int64_t first = nodes[members.front()].id;
    if (nodes[members.back()].id - first < std::ssize(members)) return id - first;
    return std::ranges::lower_bound(members, id, {}, [&](size_t i) { return nodes[i].id; }) - members.begin();
  };
  ColouredGraph graph;
  for (const size_t node : members) {
    const size_t first = neighbours.offsets[node];
    for (size_t port = first; port < neighbours.offsets[node + 1]; ++port) {
      if (port > first && neighbours.items[port] == neighbours.items[port - 1]) {
        graph.labels.back() = hash_of(graph.labels.back(), labels[port]) | 1;
      } else {
        graph.add_arc(place_of(neighbours.items[port]), labels[port] | 1);
      }
    }
    graph.add_node(nodes[node].colour);
  }
  return graph;
}

}  // namespace

DealtGraphs deal_graphs(const Dataset& data, bool with_features) {
  const Graph& graph = data.graph;
  const Communicator& comm = graph.comm;
  const Array<GlobalId> ids = graph.ids();
  Colours colours(ids.size(), ColouredGraph::plain_colour);
  if (with_features) mix_in(comm, data.node_features, {ids.begin(), ids.end()}, colours);
  const auto graph_of = [&](size_t row) { return graph.graph_of.empty() ? 0 : graph.graph_of.values[row]; };

  Shuffle shuffle(comm, ids.size(), [&](size_t row) { return graph_of(row) % comm.size(); });
  const auto nodes =
      shuffle.send([&](size_t row) { return NodeRecord{graph_of(row), ids[row], colours[row]}; });
  const auto neighbours = shuffle.send_lists<GlobalId>([&](size_t row) { return graph.ports.of(row); });
  const Colours labels = shuffle.send_joined<Colour>([&, all = port_labels(data, with_features)](size_t row) {
    return std::span(all).subspan(graph.ports.offsets[row], graph.ports.degree(row));
  });

  DealtGraphs dealt{comm, graph.graph_count};
  dealt.own.resize((dealt.total + comm.size() - 1 - comm.rank()) / comm.size());
  const Lists<size_t> members = group_items<size_t>(dealt.own.size(), [&](auto emit) {
    for (size_t node = 0; node < nodes.size(); ++node) emit(nodes[node].graph / comm.size(), node);
  });
  comm.together([&] {
    parallel_for(members.size(),
                 [&](size_t i) { dealt.own[i] = assemble(members[i], nodes, neighbours, labels); });
  });
  return dealt;
}

}  // namespace lockstep
