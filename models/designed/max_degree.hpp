#pragma once
// The largest degree in a node's component, by flooding. CONGEST, without ids; at most diameter + 1 rounds;
// messages of log n bits.

#include "models/problems/extremes.hpp"
#include "models/support/greatest.hpp"

namespace lockstep {

struct MaxDegree : FloodGreatest {
  static constexpr Declaration declaration{
      .name = "max-degree", .summary = "the largest degree in the component", .undirected_only = true};
  using Problem = LargestDegrees;

  void round(auto& self) const {
    if (self.round() == 0) self.state.greatest = static_cast<int64_t>(self.degree());
    FloodGreatest::round(self);
  }
};

}  // namespace lockstep
