#pragma once

#include "runtime/learned/learner.hpp"

namespace lockstep {

struct Grouping;

/// The ordered pairs (i, j) of the members of each group: of a graph's nodes, or of a subgraph's. A value
/// of the pairs is a NodeValue, as that of any virtual node is, and forms a square matrix per group and
/// column.
class Pairs {
 public:
  /// Node i holds the pairs (i, j) of its graph. Learning who the j are is a collective of set-up.
  static Pairs of_graph(const Learner& node);

  /// At (i, j): 1 and the edge's features if i hears j, and otherwise 0.
  NodeValue edges() const;
  /// At (i, i): the member's value. Elsewhere 0.
  NodeValue on_diagonal(NodeValue value) const;
  /// At (i, j): the sum over k of a(i, k) b(k, j), column by column. Over a graph it is a collective.
  NodeValue product(NodeValue a, NodeValue b) const;
  /// At member i: the value of (i, i); and that of all (i, j), pooled.
  NodeValue diagonal(NodeValue value) const;
  NodeValue row(NodeValue value, Pooling pooling) const;

  /// For the runtime.
  Pairs(const Learner& members, Grouping grouping);

 private:
  Channel* between_seats_and_members(bool inward) const;
  NodeValue at_members(NodeValue at_seats) const;

  Learner members_;
  std::shared_ptr<const Grouping> grouping_;
  Domain* seats_;  // a row for each member, where its group is
  Domain* pairs_;
};

}  // namespace lockstep
