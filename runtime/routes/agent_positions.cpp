#include "runtime/routes/agent_positions.hpp"

#include <fmt/core.h>

#include "partitions/graph/id_index.hpp"
#include "partitions/support/errors.hpp"
#include "runtime/kernels/choices.hpp"
#include "runtime/routes/graph_directory.hpp"
#include "runtime/routes/overlay_routes.hpp"

namespace lockstep {
namespace {

/// What placing and moving agents needs of a scene.
struct Terrain {
  Lists<GlobalId> members;  // by graph; empty if the scene is one graph, whose nodes are all ids
  IntegerMap<uint32_t> node_with_id;
  Array<RemoteRow> homes;  // of owned nodes and ghosts
};

Terrain survey(Scene& scene) {
  const Share& share = scene.share;
  const GraphDirectory& directory = directory_of(scene);
  Terrain terrain{.homes = homes_of(directory.comm(), share.owned, share.halo)};
  for (uint32_t node = 0; node < share.owned; ++node) terrain.node_with_id[share.ids[node]] = node;
  // A rank without nodes cannot see whether the scene is one graph.
  if (directory.comm().any(!scene.graph_of.empty())) {
    terrain.members = directory.pooled(group_items<GlobalId>(directory.graphs(), [&](auto emit) {
      for (uint32_t node = 0; node < share.owned; ++node) emit(directory.graph_of(node), share.ids[node]);
    }));
  }
  return terrain;
}

/// Collective the first time in a scene.
const Terrain& terrain_of(Scene& scene) {
  return scene.planned("terrain", [&] { return survey(scene); });
}

void find_hosts(const Share& share, AgentPositions& at) {
  const auto site_of = [&](size_t agent) {
    return at.agents.hosts[agent] * at.teams + at.agents.keys[agent] / at.team_size % at.teams;
  };
  constexpr uint32_t vacant = ~uint32_t{0};
  Array<uint32_t> rows(share.owned * at.teams, vacant);
  for (size_t agent = 0; agent < at.agents.size(); ++agent) {
    const size_t site = site_of(agent);
    if (rows[site] == vacant) {
      rows[site] = static_cast<uint32_t>(at.sites.size());
      at.sites.push_back(static_cast<uint32_t>(site));
      at.hosts.hosts.push_back(at.agents.hosts[agent]);
      at.hosts.keys.push_back(hash_of(share.ids[at.agents.hosts[agent]], site % at.teams));
    }
    at.host_of.push_back(rows[site]);
  }
}

/// A route from the sites, with their halo, whose links are still to be added.
Route route_from_sites(Scene& scene, size_t teams) {
  return scene.planned(fmt::format("sites of {} teams", teams), [&] {
    const Share& share = scene.share;
    return Route({}, share.owned * teams, overlay_halo(share, Tags::lanes(share, teams).of_node.offsets));
  });
}

void link_neighbours(const Share& share, size_t teams, uint32_t site, Route& route) {
  for_each_port(share, site / teams, Direction::out, [&](size_t /*port*/, size_t neighbour) {
    route.sources.items.push_back(static_cast<uint32_t>(neighbour * teams + site % teams));
  });
}

}  // namespace

AgentPositions AgentPositions::placed(Scene& scene, size_t teams, size_t team_size, uint64_t key) {
  const Share& share = scene.share;
  const Terrain& terrain = terrain_of(scene);
  checked_cast<uint32_t>(share.with_ghosts() * teams, "the number of nodes on one rank times that of teams");
  AgentPositions at{teams, team_size};
  const size_t per_graph = teams * team_size;
  const GraphDirectory& directory = directory_of(scene);
  for (size_t graph = 0; graph < directory.graphs(); ++graph) {
    const Address home = directory.home_of(graph);
    Coins coins(key, home.key);
    for (size_t agent = 0; agent < per_graph; ++agent) {
      const auto start = terrain.node_with_id.find(
          scene.graph_of.empty() ? static_cast<int64_t>(coins.below(share.facts.nodes))
                                 : terrain.members[graph][coins.below(terrain.members[graph].size())]);
      if (start == terrain.node_with_id.end()) continue;
      at.agents.keys.push_back(home.key * per_graph + agent);
      at.agents.hosts.push_back(start->second);
      at.team_ranks.push_back(home.rank);
      at.trails.close_list();
    }
  }
  find_hosts(share, at);
  return at;
}

AgentPositions AgentPositions::moved(Scene& scene, const Route& exits, const float* scores) const {
  const Share& share = scene.share;
  const Terrain& terrain = terrain_of(scene);
  Array<Address> addresses;
  Array<std::pair<uint32_t, int>> hosts_and_ranks;
  Lists<GlobalId> longer;
  for (size_t agent = 0; agent < agents.size(); ++agent) {
    const auto ways = exits.sources[agent];
    const size_t best = kernels::argmax({scores + exits.sources.offsets[agent], ways.size()});
    const RemoteRow next = terrain.homes[ways[best] / teams];
    addresses.push_back({next.rank, agents.keys[agent]});
    hosts_and_ranks.emplace_back(next.row, team_ranks[agent]);
    longer.items.push_back(share.ids[agents.hosts[agent]]);
    longer.push_back(trails[agent].first(std::min(trails[agent].size(), longest_trail - 1)));
  }
  AgentPositions at{teams, team_size};
  std::tie(at.agents, at.arrival) = route_to(scene.ranks_sharing_graphs(), agents, addresses);
  hosts_and_ranks = at.arrival.halo.with_ghosts<std::pair<uint32_t, int>>(hosts_and_ranks);
  longer = lists_with_ghosts(at.arrival.halo, std::move(longer));
  for (const uint32_t source : at.arrival.sources.items) {
    at.agents.hosts.push_back(hosts_and_ranks[source].first);
    at.team_ranks.push_back(hosts_and_ranks[source].second);
    at.trails.push_back(longer[source]);
  }
  find_hosts(share, at);
  return at;
}

Route AgentPositions::host_neighbours(Scene& scene) const {
  Route route = route_from_sites(scene, teams);
  for (const uint32_t site : sites) {
    link_neighbours(scene.share, teams, site, route);
    route.sources.close_list();
  }
  return route;
}

Route AgentPositions::exits(Scene& scene) const {
  Route route = route_from_sites(scene, teams);
  for (const uint32_t host : host_of) {
    link_neighbours(scene.share, teams, sites[host], route);
    route.sources.items.push_back(sites[host]);
    route.sources.close_list();
  }
  return route;
}

Array<uint8_t> AgentPositions::steps_since_visit(const Share& share, const Route& exits) const {
  Array<uint8_t> steps;
  steps.reserve(exits.links());
  for (size_t agent = 0; agent < agents.size(); ++agent) {
    const auto trail = trails[agent];
    for (const uint32_t site : exits.sources[agent]) {
      const auto visit = std::ranges::find(trail, share.ids[site / static_cast<uint32_t>(teams)]);
      steps.push_back(static_cast<uint8_t>(visit == trail.end() ? 0 : 1 + (visit - trail.begin())));
    }
  }
  return steps;
}

Route AgentPositions::to_teams(const Scene& scene) const {
  Array<Address> addresses(agents.size());
  for (size_t agent = 0; agent < agents.size(); ++agent)
    addresses[agent] = {team_ranks[agent], agents.keys[agent] / team_size};
  return route_to(scene.ranks_sharing_graphs(), agents, addresses).second;
}

Route::Traffic AgentPositions::traffic_from_hosts(const Share& share) const {
  Array<int64_t> teams_at(share.owned, 0);
  for (const uint32_t node : hosts.hosts) ++teams_at[node];
  Route::Traffic traffic;
  for (size_t node = 0; node < share.owned; ++node) {
    for_each_port(share, node, Direction::in,
                  [&](size_t /*port*/, size_t /*neighbour*/) { traffic.add_edge(teams_at[node]); });
  }
  return traffic;
}

Route::Traffic AgentPositions::traffic_of_arrival(const Share& share, int64_t size) const {
  std::map<std::pair<GlobalId, GlobalId>, int64_t> crossing;
  for (size_t agent = 0; agent < agents.size(); ++agent) {
    const GlobalId here = share.ids[agents.hosts[agent]];
    if (trails[agent].front() != here) crossing[{trails[agent].front(), here}] += size;
  }
  Route::Traffic traffic;
  for (const auto& edge : crossing) traffic.add_edge(edge.second);
  return traffic;
}

}  // namespace lockstep
