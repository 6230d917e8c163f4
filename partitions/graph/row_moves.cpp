#include "partitions/graph/row_moves.hpp"

namespace lockstep {
namespace {

/// Collective: `write(row, place)` puts `length_of(row)` values there, for one row after the other.
template <class T, class Length, class Write>
Array<T> send_rows(const Communicator& comm, std::span<const int> ranks, const Length& length_of,
                   const Write& write) {
  Lists<T> outgoing{Array<size_t>(comm.size() + 1, 0), {}};
  for (size_t row = 0; row < ranks.size(); ++row) outgoing.offsets[ranks[row] + 1] += length_of(row);
  std::partial_sum(outgoing.offsets.begin(), outgoing.offsets.end(), outgoing.offsets.begin());
  outgoing.items.resize(outgoing.offsets.back());
  Array<size_t> next = outgoing.offsets;
  for (size_t row = 0; row < ranks.size(); ++row) {
    write(row, outgoing.items.data() + next[ranks[row]]);
    next[ranks[row]] += length_of(row);
  }
  return all_to_all(comm, std::move(outgoing)).items;
}

}  // namespace

NodeRows move_rows(Graph& graph, std::span<const int> ranks) {
  const Communicator& comm = graph.comm;
  Ports<GlobalId> ports = std::exchange(graph.ports, {});
  const auto degree_of = [&](size_t row) { return ports.degree(row); };
  const auto move_port_values = [&]<class T>(Array<T>& values) {
    Drain drain(values);
    values = send_rows<T>(comm, ranks, degree_of, [&](size_t row, T* place) {
      std::copy_n(values.data() + ports.offsets[row], ports.degree(row), place);
      if (row % 4096 == 0) drain.release_before(ports.offsets[row]);
      if (row + 1 == ranks.size()) release(values);
    });
  };
  move_port_values(ports.neighbours);
  if (graph.facts.weighted) move_port_values(ports.weights);
  if (graph.facts.directed) move_port_values(ports.directions);

  const auto one = [](size_t /*row*/) { return size_t{1}; };
  const Array<size_t> degrees =
      send_rows<size_t>(comm, ranks, one, [&](size_t row, size_t* place) { *place = degree_of(row); });
  ports.offsets.assign(degrees.size() + 1, 0);
  std::partial_sum(degrees.begin(), degrees.end(), ports.offsets.begin() + 1);
  return {send_rows<GlobalId>(comm, ranks, one, [&](size_t row, GlobalId* place) { *place = graph.id(row); }),
          std::move(ports)};
}

}  // namespace lockstep
