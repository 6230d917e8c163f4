#pragma once

#include "runtime/learned/learner.hpp"

namespace lockstep {

/// The sets of two or of three nodes of each graph, as virtual nodes. Two sets are neighbours if they differ
/// in one member, and the two nodes exchanged are adjacent, whichever way the arc points. A set's members may
/// lie far apart, so every transfer is a collective; so is the set-up, in which the sets learn the edges.
class NodeSets {
 public:
  enum class Kind { pairs, triples, connected_triples };

  NodeSets(const Learner& node, Kind kind);

  /// What each of a set's neighbours holds.
  PortValue broadcast(NodeValue message) const;
  /// At a set: how many edges it contains, one-hot.
  NodeValue type() const;
  /// The values of a set's members, as its ports; and those of a node's sets, as the node's.
  PortValue from_members(NodeValue value) const;
  PortValue at_members(NodeValue value) const;

 private:
  struct Plans;

  std::shared_ptr<const Plans> plans_;
  Learner node_;
  Domain* sets_;
};

}  // namespace lockstep
