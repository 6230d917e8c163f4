#pragma once
// Where agents are, how they move, and the routes between them, their hosts and their teams.

#include "runtime/routes/scene.hpp"

namespace lockstep {

/// The agents on one rank, between two hops. A site is a node's copy for one team: row `node * teams + team`.
struct AgentPositions {
  static constexpr size_t longest_trail = 64;

  size_t teams;      // on each graph
  size_t team_size;  // an agent's key is (graph * teams + team) * team_size + its number
  Rows agents = {};
  Array<int> team_ranks = {};    // by agent: where its team's row is
  Lists<GlobalId> trails = {};   // by agent: the nodes of its last steps, the latest first
  Array<uint32_t> host_of = {};  // by agent: its row of `hosts`
  Rows hosts = {};               // the sites with an agent
  Array<uint32_t> sites = {};    // by row of `hosts`
  Route arrival = {};            // from the positions before

  /// Collective: every agent on a uniform node of its graph.
  static AgentPositions placed(Scene& scene, size_t teams, size_t team_size, uint64_t key);
  /// Collective: each agent takes the link of `exits` with the greatest score.
  AgentPositions moved(Scene& scene, const Route& exits, const float* scores) const;

  /// From the sites next to each host, along its outgoing arcs.
  Route host_neighbours(Scene& scene) const;
  /// The same for each agent, with its own site last.
  Route exits(Scene& scene) const;
  /// By link of `exits`: how many steps ago the agent was last there, or 0 if it does not recall.
  Array<uint8_t> steps_since_visit(const Share& share, const Route& exits) const;
  /// Collective.
  Route to_teams(const Scene& scene) const;

  /// Of one row from every host to each node that has it as a neighbour.
  Route::Traffic traffic_from_hosts(const Share& share) const;
  /// Of the hop that led here, with `size` rows for each agent that crossed an edge.
  Route::Traffic traffic_of_arrival(const Share& share, int64_t size) const;
};

}  // namespace lockstep
