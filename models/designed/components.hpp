#pragma once
// Connected components, directions aside, each named after the leader that it elects. CONGEST; at most
// diameter + 1 rounds; messages of log n bits.

#include "models/problems/connectivity.hpp"
#include "models/support/election.hpp"

namespace lockstep {

struct Components : Election {
  static constexpr Declaration declaration{.name = "components",
                                           .summary = "connected components, each named after a member",
                                           .knows = {.id = true}};
  using Problem = ComponentNames;

  static GlobalId output(const State& state) {
    return state.best == Combine::neutral ? no_node : unscrambled(state.best);
  }
};

}  // namespace lockstep
