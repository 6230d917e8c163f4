#pragma once

#include "runtime/learned/learner.hpp"

namespace lockstep {

/// A row at every node for each team, which only a node that hosts an agent of that team can change. So
/// nodes remember their neighbours' rows, and only changes travel.
class Board {
 private:
  friend class AgentTeam;
  Board(Operation* held, Operation* told) : held_(held), told_(told) {}

  Operation* held_;
  Operation* told_;  // as the neighbours know it
};

/// Messages that carry their own state from node to node, across ranks too, as they stand between two hops.
/// Gradients flow back along the walks. A NodeValue is an agent's or a *host's*, which is a node with an
/// agent on it; a GraphValue is a team's. In a directed graph agents look and move along the arcs.
class AgentTeam {
 public:
  /// A collective: puts `teams` teams of `size` agents on each graph, every agent on a uniform node, anew in
  /// each pass. Teams do not see each other.
  AgentTeam(const Learner& node, size_t size, size_t teams = 1);

  /// An agent's number in its team, one-hot.
  NodeValue number() const;
  NodeValue from_host(NodeValue value) const;
  PortValue at_host(NodeValue value) const;
  /// At a host: how many agents it has, and how many neighbours.
  NodeValue crowd() const;
  NodeValue degree() const;

  /// One round: all nodes tell their neighbours what the board starts with.
  Board board(NodeValue initial) const;
  /// One round: each host adds `change` to its row, and tells its neighbours.
  Board changed(const Board& board, NodeValue change) const;
  /// At a host: its own row, and its neighbours'.
  NodeValue read(const Board& board) const;
  PortValue around(const Board& board) const;
  /// At a node of the input graph: the teams' rows, as ports.
  PortValue at_node(const Board& board) const;

  // An agent's ports are its exits: one to each neighbour of its host, and last one to stay.

  PortValue look_out(const Board& board) const;
  /// 1 on the exit to stay, and 0 on the others.
  PortValue stays() const;
  /// decay^(s - 1) where the agent last was s steps ago; 0 where it has not been in 64 steps. It carries
  /// those nodes' ids, and none of them shows.
  PortValue recency(float decay) const;
  /// Private coins. Added to scores, they make the greatest a draw from the scores' softmax.
  PortValue gumbel_noise() const;
  /// One round: each agent takes the exit with the greatest score. Returns the agents where they arrive, and
  /// `state` there. No gradient flows to the scores.
  std::pair<AgentTeam, NodeValue> hop(PortValue scores, NodeValue state) const;

  /// Collectives: the agents' values pooled over their team, and a team's value at each of its agents.
  GraphValue pooled(NodeValue value, Pooling pooling) const;
  NodeValue from_team(GraphValue value) const;
  /// The mean of a graph's teams, and all of them side by side.
  GraphValue mean_of_teams(GraphValue value) const;
  GraphValue by_team(GraphValue value) const;

 private:
  struct Position;
  AgentTeam(const Learner& node, std::shared_ptr<const Position> position);

  Learner node_;
  std::shared_ptr<const Position> at_;
};

/// 1, with the gradient of `x`.
NodeValue straight_through(NodeValue x);

}  // namespace lockstep
