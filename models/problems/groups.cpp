#include "models/problems/groups.hpp"

#include "partitions/graph/components.hpp"

namespace lockstep {
namespace {

/// Union-find over the edges that this rank sees: for owned nodes and ghosts, the one of least id in their
/// set.
Array<LocalId> local_roots(const Share& share, const Array<uint8_t>* joins) {
  Array<LocalId> parent(share.with_ghosts());
  std::iota(parent.begin(), parent.end(), LocalId{});
  const auto root = [&](LocalId node) {
    while (parent[node] != node) node = parent[node] = parent[parent[node]];
    return node;
  };
  const Ports<LocalId>& ports = share.ports;
  for (LocalId node{}; node < share.owned; ++node) {
    LocalId mine = root(node);
    for (size_t port = ports.offsets[node]; port < ports.offsets[node + 1]; ++port) {
      if (joins != nullptr ? (*joins)[port] == 0 : ports.neighbours[port] < node) continue;
      LocalId other = root(ports.neighbours[port]);
      if (other == mine) continue;
      if (share.ids[other] < share.ids[mine]) std::swap(mine, other);
      parent[other] = mine;
    }
  }
  for (LocalId node{}; node < parent.size(); ++node) parent[node] = root(node);
  return parent;
}

}  // namespace

Array<GlobalId> components_of(const Share& share, const Array<uint8_t>* joins) {
  const Array<LocalId> roots = local_roots(share, joins);
  Array<GlobalId> names = share.ids;
  if (share.comm.size() > 1) {
    // The ranks' sets overlap only in boundary nodes, so a star for each set keeps all that matters.
    EdgeList stars;
    for (size_t node = share.interior; node < roots.size(); ++node) {
      if (roots[node] != node) stars.add(share.ids[node], share.ids[roots[node]]);
    }
    const Graph overlaps = build_graph(share.comm, std::move(stars), NodeNames(share.facts.nodes, 0));
    const auto shared = std::span(share.ids).subspan(share.interior);
    const Array<int64_t> least =
        Table<int64_t>{overlaps.nodes, 1, component_labels(overlaps)}.fetch(share.comm, shared);
    for (size_t i = 0; i < shared.size(); ++i) names[roots[share.interior + i]] = global_id(least[i]);
  }
  Array<GlobalId> components(share.owned);
  for (size_t node = 0; node < share.owned; ++node) components[node] = names[roots[node]];
  return components;
}

int64_t count_groups(const Share& share, std::span<const GlobalId> groups) {
  int64_t count = 0;
  for (size_t node = 0; node < share.owned; ++node) count += groups[node] == share.ids[node] ? 1 : 0;
  return share.comm.sum(count);
}

}  // namespace lockstep
