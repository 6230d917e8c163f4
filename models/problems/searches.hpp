#pragma once
// Breadth-first searches across the ranks, for checkers. A level costs what its frontier costs.

#include <array>
#include <functional>

#include "partitions/graph/share.hpp"

namespace lockstep {

template <class Value>
struct Addressed {
  LocalId node;
  Value value;
};

/// Collective: takes values addressed to ghosts, and returns those that came for owned nodes.
template <class Value>
Array<Addressed<Value>> send_to_owners(const Share& share, const Array<Addressed<Value>>& for_ghosts) {
  if (share.comm.size() == 1) return {};
  const HaloPlan& halo = share.halo;
  auto received = all_to_all(
      share.comm, group_items<Addressed<Value>>(share.comm.size(), [&](auto emit) {
        for (const auto& [node, value] : for_ghosts) {
          const size_t ghost = node - share.owned;
          const auto peer = std::ranges::upper_bound(halo.peers, ghost, {}, &HaloPlan::Peer::first_ghost) - 1;
          emit(peer->rank, {local_id(ghost - peer->first_ghost), value});
        }
      }));
  for (const HaloPlan::Peer& peer : halo.peers) {
    for (size_t i = received.offsets[peer.rank]; i < received.offsets[peer.rank + 1]; ++i)
      received.items[i].node = local_id(halo.exports_to(peer)[received.items[i].node]);
  }
  return std::move(received.items);
}

/// Collective: also marks every owned node that a marked one leads to, through the ports that `crosses(node,
/// port)` allows.
void spread_marks(const Share& share, Array<uint8_t>& marked,
                  const std::function<bool(LocalId, size_t)>& crosses);

/// Collective: each owned node's distance along the arcs from the source, or `unreachable`.
Array<int64_t> hops_from(const Share& share, GlobalId source);
/// Collective: the same from the nearest of all ranks' `sources`, or `radius` + 1 if it is
/// greater than `radius`.
Array<int64_t> hops_along_arcs(const Share& share, std::span<const LocalId> sources, int64_t radius);

/// Searches run side by side, one in each bit.
constexpr int64_t searches_at_once = 512;
using Searches = std::array<uint64_t, searches_at_once / 64>;

struct SearchFromAll {
  int64_t last_level;
  /// Collective, before each batch: bit i is the search from id `first + i`, and this rank owns `sources`. It
  /// may return false to stop.
  std::function<bool(int64_t first, std::span<const LocalId> sources)> begin_batch;
  /// These searches reach an owned node, `hops` from their sources.
  std::function<void(LocalId node, const Searches& searches, int64_t hops)> reached;

  /// Collective.
  void run(const Share& share) const;
};

}  // namespace lockstep
