#pragma once

#include <optional>

#include "runtime/learned/pairs.hpp"
#include "runtime/routes/root_sampler.hpp"

namespace lockstep {

/// The subgraphs induced on the nodes within some hops of each root. A node hosts a copy of itself for every
/// subgraph that it is in. Finding them takes `hops` + 1 rounds of flooding, which count as set-up.
class Subgraphs {
 public:
  /// Every node is a root, except in training with a `sampler`, which draws the roots anew for each step.
  Subgraphs(const Learner& node, int hops, std::optional<RootSampler> sampler = {});

  /// The overlay: a copy hears its neighbours in its own subgraph.
  const Learner& copies() const { return copies_; }
  /// At a copy: its distance from the root, one-hot.
  NodeValue distance() const;
  /// The pairs of each subgraph's copies, which its root holds. The way there or back takes `hops` rounds.
  Pairs pairs() const;

  // From the copies to the nodes. The first two give 0 at a node that is no root.

  /// The value of the node's copy in its own subgraph.
  NodeValue centroid(NodeValue value) const;
  /// `hops` rounds of convergecast: the values of the copies in the node's subgraph, pooled.
  NodeValue over_subgraph(NodeValue value, Pooling pooling) const;
  /// The values of the node's own copies, pooled. A sum is scaled up for the subgraphs that were not drawn.
  NodeValue context(NodeValue value, Pooling pooling) const;

  /// Fills in the 0 of each node that is no root with the mean of its neighbours that are nearer to one, in
  /// `hops` rounds. Where all are roots it does nothing.
  NodeValue propagated(NodeValue value) const;

 private:
  struct Plans;
  Channel* to_roots() const;

  Learner node_;
  std::shared_ptr<const Plans> plans_;
  Learner copies_;
};

}  // namespace lockstep
