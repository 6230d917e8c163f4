#include "partitions/graph/id_shuffle.hpp"

#include <tuple>

#include "partitions/support/threads.hpp"

namespace lockstep {

void IdShuffle::apply(Share& share) const {
  parallel_for(share.ids.size(), [&](size_t node) { share.ids[node] = shuffled(share.ids[node]); });
  Ports<LocalId>& ports = share.ports;
  parallel_chunks(share.owned, 2048, [&](size_t begin, size_t end, int /*thread*/) {
    std::vector<std::tuple<GlobalId, Direction, LocalId, double>> sorted;
    for (size_t node = begin; node < end; ++node) {
      sorted.clear();
      for (size_t port = ports.offsets[node]; port < ports.offsets[node + 1]; ++port) {
        const LocalId neighbour = ports.neighbours[port];
        sorted.emplace_back(share.ids[neighbour], ports.direction(port), neighbour, ports.weight(port));
      }
      std::ranges::sort(sorted);
      size_t port = ports.offsets[node];
      for (const auto& [id, direction, neighbour, weight] : sorted) {
        if (!ports.directions.empty()) ports.directions[port] = direction;
        if (!ports.weights.empty()) ports.weights[port] = weight;
        ports.neighbours[port++] = neighbour;
      }
    }
  });
}

void IdShuffle::undo(Share& share) const {
  parallel_for(share.ids.size(), [&](size_t node) { share.ids[node] = given(share.ids[node]); });
}

}  // namespace lockstep
