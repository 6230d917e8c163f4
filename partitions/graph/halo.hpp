#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include "partitions/mpi/communicator.hpp"

namespace lockstep {

/// Which of a rank's rows other ranks keep copies of, and where its own copies (ghosts) come from. Ghosts
/// are grouped by owner, so that a receive lands in place.
struct HaloPlan {
  struct Peer {
    int rank;
    size_t first_export;
    size_t exports;
    size_t first_ghost;
    size_t ghosts;
  };
  std::vector<Peer> peers;
  Array<uint32_t> exported;  // the rows that each peer copies, peer after peer, ascending for each
  size_t ghosts = 0;

  /// Adds the next peer, unless nothing travels to or from it.
  template <class Rows>
  void add_peer(int rank, const Rows& rows, size_t ghost_count) {
    if (rows.empty() && ghost_count == 0) return;
    peers.push_back({rank, exported.size(), rows.size(), ghosts, ghost_count});
    append(exported, rows);
    ghosts += ghost_count;
  }

  std::span<const uint32_t> exports_to(const Peer& peer) const {
    return std::span(exported).subspan(peer.first_export, peer.exports);
  }
  /// Whether the peer's rows lie side by side and can be sent from where they are.
  bool sends_in_place(const Peer& peer) const {
    const auto rows = exports_to(peer);
    return rows.empty() || rows.back() - rows.front() + 1 == rows.size();
  }
  bool needs_staging() const {
    return !std::ranges::all_of(peers, [this](const Peer& peer) { return sends_in_place(peer); });
  }

  /// Starts copying rows of `width` values to their ghosts. `staging` has a row for each export if needed.
  template <class T>
  void start_copy(Transfers& transfers, const T* rows, size_t width, T* staging, T* ghost_rows) const {
    for (const Peer& peer : peers) {
      transfers.receive(peer.rank, ghost_rows + peer.first_ghost * width, peer.ghosts * width);
    }
    for (const Peer& peer : peers) {
      const auto sent = exports_to(peer);
      const T* from = sent.empty() ? rows : rows + sent.front() * width;
      if (!sends_in_place(peer)) {
        T* packed = staging + peer.first_export * width;
        from = packed;
        for (const uint32_t row : sent) packed = std::copy_n(rows + row * width, width, packed);
      }
      transfers.send(peer.rank, from, sent.size() * width);
    }
  }

  /// The reverse: starts sending a row for each ghost to its owner, which gets one for each export.
  template <class T>
  void start_return(Transfers& transfers, const T* ghost_rows, size_t width, T* export_rows) const {
    for (const Peer& peer : peers) {
      transfers.receive(peer.rank, export_rows + peer.first_export * width, peer.exports * width);
    }
    for (const Peer& peer : peers) {
      transfers.send(peer.rank, ghost_rows + peer.first_ghost * width, peer.ghosts * width);
    }
  }

  /// Collective among peers: `values` has the owned rows and then the ghosts, which are refreshed.
  template <class T>
  void refresh(Array<T>& values, size_t width = 1) const {
    Array<T> staging(exported.size() * width);
    Transfers transfers;
    start_copy(transfers, values.data(), width, staging.data(),
               values.data() + values.size() - ghosts * width);
    transfers.wait();
  }

  /// Collective among peers: `owned` followed by the ghosts' values.
  template <class T>
  Array<T> with_ghosts(std::span<const T> owned) const {
    Array<T> values(owned.size() + ghosts);
    std::ranges::copy(owned, values.begin());
    refresh(values);
    return values;
  }

  /// Collective among peers: the ghosts' lists.
  template <class T>
  Lists<T> ghost_lists(const Lists<T>& owned) const {
    Array<size_t> lengths(owned.size() + ghosts);
    for (size_t row = 0; row < owned.size(); ++row) lengths[row] = owned[row].size();
    refresh(lengths);
    Lists<T> lists;
    for (const size_t length : std::span(lengths).last(ghosts)) {
      lists.offsets.push_back(lists.offsets.back() + length);
    }
    lists.items.resize(lists.offsets.back());
    std::vector<Array<T>> outgoing(peers.size());
    Transfers transfers;
    for (size_t i = 0; i < peers.size(); ++i) {
      const size_t first = lists.offsets[peers[i].first_ghost];
      transfers.receive(peers[i].rank, lists.items.data() + first,
                        lists.offsets[peers[i].first_ghost + peers[i].ghosts] - first);
      for (const uint32_t row : exports_to(peers[i])) append(outgoing[i], owned[row]);
      transfers.send(peers[i].rank, outgoing[i].data(), outgoing[i].size());
    }
    transfers.wait();
    return lists;
  }
};

}  // namespace lockstep
