#include "runtime/rounds/wiring.hpp"

#include <algorithm>

#include "partitions/graph/id_index.hpp"
#include "partitions/support/errors.hpp"

namespace lockstep {
namespace {

Lists<Wiring::Listener> neighbours_of_ghosts(const Share& share) {
  return group_items<Wiring::Listener>(share.halo.ghosts, [&](auto emit) {
    for (LocalId node = local_id(share.interior); node < share.owned; ++node) {
      const auto neighbours = share.ports.of(node);
      for (uint32_t port = 0; port < neighbours.size(); ++port) {
        if (neighbours[port] >= share.owned) emit(neighbours[port] - share.owned, {node, port});
      }
    }
  });
}

void index_exports(Wiring& wiring) {
  wiring.exports = group_items<Wiring::Export>(wiring.own_slots - wiring.first_exported, [&](auto emit) {
    for (uint32_t peer = 0; peer < wiring.halo.peers.size(); ++peer) {
      const auto slots = wiring.halo.exports_to(wiring.halo.peers[peer]);
      for (uint32_t index = 0; index < slots.size(); ++index)
        emit(slots[index] - wiring.first_exported, {peer, index});
    }
  });
}

/// Lets each port whose neighbour is owned too read the slot of its other end. Met in the order of their ids,
/// a node's neighbours come in the order of its ports, so none has to be searched for.
void pair_ports(const Share& share, const Lists<Wiring::Listener>& of_ghosts, Array<LocalId>& port_slots) {
  const Ports<LocalId>& ports = share.ports;
  const IdIndex index{std::span<const GlobalId>(share.ids)};
  Array<LocalId> by_id(share.with_ghosts());
  for (LocalId node{}; node < by_id.size(); ++node) by_id[index.place(share.ids[node])] = node;
  Array<LocalId> next_port(share.owned);
  for (size_t node = 0; node < share.owned; ++node) next_port[node] = local_id(ports.offsets[node]);
  for (const LocalId node : by_id) {
    if (node >= share.owned) {
      for (const Wiring::Listener& link : of_ghosts[node - share.owned]) ++next_port[link.node];
      continue;
    }
    for (size_t port = ports.offsets[node], first = port; port < ports.offsets[node + 1]; ++port) {
      const LocalId neighbour = ports.neighbours[port];
      if (neighbour >= share.owned) continue;
      port_slots[port] = next_port[neighbour];
      ++next_port[neighbour];
      // Of arcs both ways, each end has the incoming one first.
      if (port > first && ports.neighbours[port - 1] == neighbour)
        std::swap(port_slots[port - 1], port_slots[port]);
    }
  }
}

}  // namespace

Wiring Wiring::for_broadcasts(const Share& share) {
  Wiring wiring{.share = &share,
                .own_slots = share.owned,
                .first_exported = share.interior,
                .halo = share.halo,
                .listeners = neighbours_of_ghosts(share)};
  index_exports(wiring);
  return wiring;
}

Wiring Wiring::for_ports(const Share& share) {
  const Ports<LocalId>& ports = share.ports;
  share.comm.together(
      [&] { checked_cast<int32_t>(ports.neighbours.size(), "the number of ports on one rank"); });
  Wiring wiring{.share = &share,
                .own_slots = ports.neighbours.size(),
                .first_exported = ports.offsets[share.interior],
                .port_slots = Array<LocalId>(ports.neighbours.size())};
  Lists<Listener> links = neighbours_of_ghosts(share);
  pair_ports(share, links, wiring.port_slots);

  // Ghosts are in their owner's order; sorted as each orders its ports, their links are in the owner's port
  // order.
  const auto place_of = [&](const Listener& link) { return ports.offsets[link.node] + link.port; };
  for (size_t ghost = 0; ghost < links.size(); ++ghost) {
    std::ranges::sort(links.items.data() + links.offsets[ghost],
                      links.items.data() + links.offsets[ghost + 1], {}, [&](const Listener& link) {
                        return std::pair(share.ids[link.node], reversed(ports.direction(place_of(link))));
                      });
  }
  for (const Listener& link : links.items) {
    wiring.port_slots[place_of(link)] = local_id(wiring.own_slots + wiring.listeners.size());
    wiring.listeners.push_back(std::span(&link, 1));
  }
  for (const HaloPlan::Peer& peer : share.halo.peers) {
    Array<uint32_t> cut_ports;
    for (size_t i = links.offsets[peer.first_ghost]; i < links.offsets[peer.first_ghost + peer.ghosts]; ++i) {
      cut_ports.push_back(static_cast<uint32_t>(place_of(links.items[i])));
    }
    std::ranges::sort(cut_ports);
    wiring.halo.add_peer(peer.rank, cut_ports, cut_ports.size());
  }
  index_exports(wiring);
  return wiring;
}

}  // namespace lockstep
