#include "partitions/graph/subgraph_cutter.hpp"

namespace lockstep {

SubgraphCutter::SubgraphCutter(const Share& whole) : whole_(whole), place_(whole.with_ghosts(), absent) {}

SubgraphCutter::Subgraph SubgraphCutter::cut(std::span<const LocalId> nodes) {
  const auto count_below = [&](size_t limit) {
    return static_cast<size_t>(std::ranges::lower_bound(nodes, local_id(limit)) - nodes.begin());
  };
  Subgraph result{.share = {.comm = whole_.comm,
                            .facts = whole_.facts,
                            .interior = count_below(whole_.interior),
                            .owned = count_below(whole_.owned)}};
  Share& share = result.share;
  for (const LocalId node : nodes) {
    place_[node] = static_cast<uint32_t>(share.ids.size());
    share.ids.push_back(whole_.ids[node]);
  }
  const Ports<LocalId>& ports = whole_.ports;
  for (const LocalId node : nodes.first(share.owned)) {
    for (size_t port = ports.offsets[node]; port < ports.offsets[node + 1]; ++port) {
      const uint32_t neighbour = place_[ports.neighbours[port]];
      if (neighbour == absent) continue;
      share.ports.neighbours.push_back(local_id(neighbour));
      result.whole_ports.push_back(port);
      if (!ports.weights.empty()) share.ports.weights.push_back(ports.weights[port]);
      if (!ports.directions.empty()) share.ports.directions.push_back(ports.directions[port]);
    }
    share.ports.offsets.push_back(share.ports.neighbours.size());
  }
  for (const HaloPlan::Peer& peer : whole_.halo.peers) {
    Array<uint32_t> exports;
    for (const LocalId node : nodes.subspan(share.interior, share.owned - share.interior)) {
      if (std::ranges::binary_search(whole_.halo.exports_to(peer), uint32_t{node}))
        exports.push_back(place_[node]);
    }
    const size_t first = whole_.owned + peer.first_ghost;
    share.halo.add_peer(peer.rank, exports, count_below(first + peer.ghosts) - count_below(first));
  }
  for (const LocalId node : nodes) place_[node] = absent;
  return result;
}

}  // namespace lockstep
