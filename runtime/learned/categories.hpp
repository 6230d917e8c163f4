#pragma once

#include "runtime/learned/discrete.hpp"
#include "runtime/learned/learner.hpp"

namespace lockstep {

/// Added to logits, it makes the greatest column a draw from their softmax.
inline NodeValue gumbel_noise(const Learner& self, size_t width) {
  std::vector<NodeValue> draws;
  draws.reserve(width);
  for (size_t i = 0; i < width; ++i) draws.push_back(self.uniform());
  constexpr float above_zero = 1e-20F;
  return -1.0F * log(-1.0F * log(concat(draws) + above_zero));
}

/// One round on the input graph: sends only which column of `scores` is greatest, in ceil(log2 width) bits.
/// It arrives one-hot, and the gradient passes as if `scores` had travelled.
PortValue broadcast_category(const Learner& self, NodeValue scores);

}  // namespace lockstep
