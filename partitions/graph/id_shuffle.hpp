#pragma once

#include "partitions/graph/share.hpp"
#include "partitions/support/random.hpp"

namespace lockstep {

/// Other ids for the same nodes, so that a program cannot lean on how the input numbered them.
class IdShuffle {
 public:
  IdShuffle(uint64_t seed, int64_t nodes) : permutation_(random_key(seed, "ids"), nodes), nodes_(nodes) {}

  // Both leave alone what is no node's id.
  GlobalId shuffled(GlobalId id) const { return is_node(id) ? global_id(permutation_(id)) : id; }
  GlobalId given(GlobalId id) const { return is_node(id) ? global_id(permutation_.inverse(id)) : id; }

  /// Gives the share the shuffled ids, and sorts its ports by them.
  void apply(Share& share) const;
  /// Gives it the first ids back. The ports stay where they are.
  void undo(Share& share) const;

 private:
  bool is_node(GlobalId id) const { return id >= 0 && id < nodes_; }

  Permutation permutation_;
  int64_t nodes_;
};

}  // namespace lockstep
