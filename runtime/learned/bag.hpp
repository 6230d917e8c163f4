#pragma once

#include "runtime/learned/learner.hpp"

namespace lockstep {

/// A bag of slightly different copies of each whole graph: one per node, or one per edge and an intact one.
/// Every node hosts a copy of itself for each. Learning the graph's nodes or edges is a collective of set-up.
class Bag {
 public:
  enum class Policy { marked_node, deleted_node, deleted_edge };

  Bag(const Learner& node, Policy policy);

  /// The overlay: a copy hears its neighbours in its own member of the bag.
  const Learner& copies() const { return copies_; }
  /// At a copy: 1 if its host is the marked node, and otherwise 0.
  NodeValue is_marked() const;
  /// At a copy: the mean degree of its graph, or 1 if that is less.
  NodeValue mean_degree() const;

  /// A collective: the values of the copies, pooled over each member of the bag. The result lies at the node
  /// that the member is about, or at the lower end of its edge, and `at_owner` makes it a port there.
  NodeValue over_member(NodeValue value, Pooling pooling) const;
  PortValue at_owner(NodeValue value) const;

 private:
  struct Plans;

  std::shared_ptr<const Plans> plans_;
  Learner copies_;
  Domain* members_;
};

}  // namespace lockstep
