#pragma once

#include <numeric>
#include <optional>
#include <span>

#include "partitions/graph/halo.hpp"

namespace lockstep {

/// The rows of a value that one rank holds: its nodes, their lanes, the graphs or the agents that are on it.
struct Rows {
  Array<uint64_t> keys;   // the same wherever the row is; they key its coins
  Array<uint32_t> hosts;  // the node at which each lies, if it lies at one

  size_t size() const { return keys.size(); }
};

/// A planned transfer of rows, and the only way in which a learned program moves data. Each target row has
/// links; each link reads a source row, which is a ghost if it is on another rank.
struct Route {
  static constexpr size_t no_port = ~size_t{0};

  /// The same links by source row, ghosts included. It carries gradients back.
  struct Reverse {
    Lists<uint32_t> targets;
    Array<uint32_t> links;    // for each item of `targets`
    Lists<uint32_t> returns;  // by own source row: its places among the halo's exports
  };

  /// What using the route once costs on this rank.
  struct Traffic {
    int64_t edges = 0;  // real edges, by direction, that carry something
    int64_t rows = 0;   // rows that cross them
    int64_t most_per_edge = 0;

    void add_edge(int64_t crossing) {
      edges += crossing > 0 ? 1 : 0;
      rows += crossing;
      most_per_edge = std::max(most_per_edge, crossing);
    }
  };

  Route() = default;
  Route(Lists<uint32_t> by_target, size_t own_rows, HaloPlan ghosts = {})
      : sources(std::move(by_target)), source_rows(own_rows), halo(std::move(ghosts)) {}

  Lists<uint32_t> sources;  // by target row
  Array<size_t> ports;      // by link: the real port that it uses; filled only where edges have features
  size_t source_rows = 0;   // this rank's own
  HaloPlan halo;
  Traffic traffic;

  size_t targets() const { return sources.size(); }
  size_t links() const { return sources.items.size(); }
  /// How many leading target rows read no ghost.
  size_t interior() const;
  const Reverse& reverse() const;

 private:
  mutable std::optional<size_t> interior_;
  mutable std::optional<Reverse> reverse_;
};

/// A list of its own for each item.
template <class T>
Lists<T> one_each(Array<T> items) {
  Lists<T> lists{Array<size_t>(items.size() + 1), std::move(items)};
  std::iota(lists.offsets.begin(), lists.offsets.end(), size_t{0});
  return lists;
}

/// Within a rank: target i reads row `sources[i]` of `rows`.
inline Route copying(Array<uint32_t> sources, size_t rows) { return {one_each(std::move(sources)), rows}; }
/// Within a rank: source i is read by row `targets[i]` of `rows`.
Route collecting(std::span<const uint32_t> targets, size_t rows);

/// Collective among peers: `owned` followed by the ghosts' lists.
template <class T>
Lists<T> lists_with_ghosts(const HaloPlan& halo, Lists<T> owned) {
  if (halo.peers.empty()) return owned;
  const Lists<T> ghosts = halo.ghost_lists(owned);
  for (size_t ghost = 0; ghost < ghosts.size(); ++ghost) owned.push_back(ghosts[ghost]);
  return owned;
}

/// Collective among peers, for a route on which every source row has one link: gives each its link's value.
template <class T>
Array<T> at_sources(const Route& route, const Array<T>& by_link) {
  Array<T> values(route.source_rows + route.halo.ghosts);
  for (size_t link = 0; link < route.links(); ++link) values[route.sources.items[link]] = by_link[link];
  Array<T> returned(route.halo.exported.size());
  Transfers transfers;
  route.halo.start_return(transfers, values.data() + route.source_rows, 1, returned.data());
  transfers.wait();
  for (size_t place = 0; place < returned.size(); ++place)
    values[route.halo.exported[place]] = returned[place];
  values.resize(route.source_rows);
  return values;
}

struct RemoteRow {
  int rank;
  uint32_t row;
  auto operator<=>(const RemoteRow&) const = default;
};

/// Collective among peers: where each of this rank's `rows` is, and then each of its ghosts.
Array<RemoteRow> homes_of(const Communicator& comm, size_t rows, const HaloPlan& halo);

/// Collective: the route whose target rows read the listed rows of any rank.
Route route_from(const Communicator& comm, const Lists<RemoteRow>& sources, size_t source_rows);

/// Collective: the way back along a route on which every source row has one link.
Route opposite(const Communicator& comm, const Route& route);

/// Where a source row is sent: to the row `key` on `rank`.
struct Address {
  int rank;
  uint64_t key;
};

/// Collective: sends source row i to `addresses[i]`. The target rows are the distinct keys that reach a rank,
/// in ascending order, and a row's links are ordered by their sources' keys.
std::pair<Rows, Route> route_to(const Communicator& comm, const Rows& sources,
                                std::span<const Address> addresses);

/// The route whose targets have the keys `reached`, with a target for each of `all`. Both are ascending.
Route with_targets(Route route, std::span<const uint64_t> reached, std::span<const uint64_t> all);

}  // namespace lockstep
