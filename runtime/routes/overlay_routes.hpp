#pragma once

#include <functional>

#include "partitions/graph/share.hpp"
#include "runtime/routes/route.hpp"

namespace lockstep {

/// The virtual nodes of an overlay. A real node hosts one for each of its tags, in ascending order, and two
/// are adjacent if they have one tag and adjacent hosts. A tag is a lane's number or a subgraph's root.
struct Tags {
  Lists<int64_t> of_node;  // of owned nodes, then of ghosts
  /// If given, whether the owned node's copy with that tag keeps the share's port. Both ends must agree.
  std::function<bool(size_t node, size_t port, int64_t tag)> keeps = {};

  /// Collective: learns the neighbours' tags.
  static Tags exchanged(const Share& share, Lists<int64_t> owned);
  static Tags lanes(const Share& share, size_t count);
};

/// The halo of hosted rows. Node or ghost v has those from `first_rows[v]` up to `first_rows[v + 1]`.
HaloPlan overlay_halo(const Share& share, std::span<const size_t> first_rows);

/// Calls `visit(port, neighbour)` for those of an owned node's ports that lead that way.
template <class Visit>
void for_each_port(const Share& share, size_t node, Direction way, const Visit& visit) {
  for (size_t port = share.ports.offsets[node]; port < share.ports.offsets[node + 1]; ++port) {
    if (includes(share.ports.direction(port), way)) visit(port, share.ports.neighbours[port]);
  }
}

/// By owned node and port.
Lists<int64_t> neighbour_ids(const Share& share);

// In these, null tags stand for the input graph itself.

Rows hosted_rows(const Share& share, const Tags* tags);

struct NeighbourChoice {
  Direction hears = Direction::in;  // in a directed graph
  bool with_self = false;           // as one more link, after the ports
  bool records_ports = false;
};
Route neighbour_route(const Share& share, const Tags* tags, NeighbourChoice choice);

}  // namespace lockstep
