#include "runtime/routes/overlay_routes.hpp"

#include "partitions/support/errors.hpp"
#include "partitions/support/random.hpp"

namespace lockstep {
namespace {

/// Calls `visit(i, j)` wherever a[i] == b[j], at a cost that follows the shorter of the ascending lists.
template <class Visit>
void for_common(std::span<const int64_t> a, std::span<const int64_t> b, const Visit& visit) {
  const auto skip = [](std::span<const int64_t> list, size_t at, int64_t least) -> size_t {
    constexpr size_t short_list = 16;
    return list.size() <= short_list ? at + 1 : std::ranges::lower_bound(list, least) - list.begin();
  };
  for (size_t i = 0, j = 0; i < a.size() && j < b.size();) {
    if (a[i] == b[j]) {
      visit(i++, j++);
    } else if (a[i] < b[j]) {
      i = skip(a, i, b[j]);
    } else {
      j = skip(b, j, a[i]);
    }
  }
}

Route input_graph_route(const Share& share, NeighbourChoice choice) {
  Route route({}, share.owned, share.halo);
  route.sources.offsets.reserve(share.owned + 1);
  route.sources.items.reserve(share.ports.neighbours.size() + share.owned);
  const auto link = [&](size_t source, size_t port) {
    route.sources.items.push_back(static_cast<uint32_t>(source));
    if (choice.records_ports) route.ports.push_back(port);
  };
  for (size_t node = 0; node < share.owned; ++node) {
    for_each_port(share, node, choice.hears, [&](size_t port, LocalId neighbour) {
      link(neighbour, port);
      route.traffic.add_edge(1);
    });
    if (choice.with_self) link(node, Route::no_port);
    route.sources.close_list();
  }
  return route;
}

struct FoundLink {
  uint32_t place;  // of its target among the node's virtual nodes
  uint32_t source;
  size_t port;
};

/// Adds the next `rows` target rows. Each keeps its links in the order found.
void add_rows(Route& route, size_t rows, const Array<FoundLink>& links, bool records_ports) {
  Array<size_t>& offsets = route.sources.offsets;
  const size_t first = offsets.size();
  offsets.resize(first + rows, 0);
  size_t* const next = offsets.data() + first;
  for (const FoundLink& link : links) ++next[link.place];
  std::exclusive_scan(next, next + rows, next, route.links());
  route.sources.items.resize(route.links() + links.size());
  if (records_ports) route.ports.resize(route.links());
  for (const FoundLink& link : links) {
    if (records_ports) route.ports[next[link.place]] = link.port;
    route.sources.items[next[link.place]++] = link.source;
  }
}

}  // namespace

HaloPlan overlay_halo(const Share& share, std::span<const size_t> first_rows) {
  HaloPlan halo;
  for (const HaloPlan::Peer& peer : share.halo.peers) {
    Array<uint32_t> rows;
    for (const uint32_t node : share.halo.exports_to(peer)) {
      for (size_t row = first_rows[node]; row < first_rows[node + 1]; ++row)
        rows.push_back(static_cast<uint32_t>(row));
    }
    const size_t first = share.owned + peer.first_ghost;
    halo.add_peer(peer.rank, rows, first_rows[first + peer.ghosts] - first_rows[first]);
  }
  return halo;
}

Lists<int64_t> neighbour_ids(const Share& share) {
  Lists<int64_t> ids{share.ports.offsets, Array<int64_t>(share.ports.neighbours.size())};
  std::ranges::transform(share.ports.neighbours, ids.items.begin(),
                         [&](LocalId neighbour) { return share.ids[neighbour]; });
  return ids;
}

Tags Tags::exchanged(const Share& share, Lists<int64_t> owned) {
  return {lists_with_ghosts(share.halo, std::move(owned))};
}

Tags Tags::lanes(const Share& share, size_t count) {
  std::vector<int64_t> numbers(count);
  std::iota(numbers.begin(), numbers.end(), 0);
  Tags tags;
  for (size_t node = 0; node < share.with_ghosts(); ++node) tags.of_node.push_back(numbers);
  return tags;
}

Rows hosted_rows(const Share& share, const Tags* tags) {
  Rows rows;
  if (tags == nullptr) {
    rows.keys.assign(share.owned_ids().begin(), share.owned_ids().end());
    return rows;
  }
  checked_cast<uint32_t>(tags->of_node.items.size(), "the number of virtual nodes on one rank");
  for (uint32_t node = 0; node < share.owned; ++node) {
    for (const int64_t tag : tags->of_node[node]) {
      rows.keys.push_back(hash_of(share.ids[node], tag));
      rows.hosts.push_back(node);
    }
  }
  return rows;
}

Route neighbour_route(const Share& share, const Tags* tags, NeighbourChoice choice) {
  if (tags == nullptr) return input_graph_route(share, choice);
  const Lists<int64_t>& lists = tags->of_node;
  Route route({}, lists.offsets[share.owned], overlay_halo(share, lists.offsets));
  Array<FoundLink> found;
  const auto link = [&](size_t place, size_t source, size_t port) {
    found.push_back({static_cast<uint32_t>(place), static_cast<uint32_t>(source), port});
  };
  for (size_t node = 0; node < share.owned; ++node) {
    found.clear();
    for_each_port(share, node, choice.hears, [&](size_t port, LocalId neighbour) {
      const size_t before = found.size();
      for_common(lists[node], lists[neighbour], [&](size_t place, size_t theirs) {
        if (!tags->keeps || tags->keeps(node, port, lists[node][place]))
          link(place, lists.offsets[neighbour] + theirs, port);
      });
      route.traffic.add_edge(static_cast<int64_t>(found.size() - before));
    });
    for (size_t place = 0; choice.with_self && place < lists[node].size(); ++place)
      link(place, lists.offsets[node] + place, Route::no_port);
    add_rows(route, lists[node].size(), found, choice.records_ports);
  }
  return route;
}

}  // namespace lockstep
