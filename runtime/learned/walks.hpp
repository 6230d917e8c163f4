#pragma once

#include "runtime/learned/learner.hpp"

namespace lockstep {

struct WalkShape {
  static constexpr size_t widest_window = 16;

  size_t per_node;
  size_t steps;
  size_t window;  // how many of its last nodes a walk remembers
};

/// Random walks from every node, drawn anew in each pass. They turn back only at a dead end, and ignore
/// directions. A walk is a token that carries the ids in its window, one round of set-up per step, and each
/// visit leaves a virtual node at the host.
class Walks {
 public:
  Walks(const Learner& node, WalkShape shape);

  /// At a visit: for each earlier one in the window, the latest first, whether it was to the same node and
  /// whether to a neighbour; then the features of the edge by which the walk came. No id shows.
  NodeValue encoding() const;
  NodeValue from_host(NodeValue value) const;
  PortValue at_host(NodeValue value) const;
  /// One round: the value of the visit before, or of the one after; 0 at the ends of a walk.
  NodeValue previous(NodeValue value) const { return shifted(value, 0); }
  NodeValue next(NodeValue value) const { return shifted(value, 1); }

 private:
  NodeValue shifted(NodeValue value, size_t side) const;

  Learner node_;
  WalkShape shape_;
  Domain* visits_;
};

}  // namespace lockstep
