#pragma once
// A leader in each component, by flooding the best id (Lynch 1996, OptFloodMax). CONGEST; at most diameter +
// 1 rounds; messages of log n bits.

#include "models/problems/connectivity.hpp"
#include "models/support/election.hpp"

namespace lockstep {

struct Leader : Election {
  static constexpr Declaration declaration{
      .name = "leader", .summary = "one leader in each component", .knows = {.id = true}};
  using Problem = Leaders;

  static int64_t output(const State& state) { return state.leads ? 1 : 0; }
};

}  // namespace lockstep
