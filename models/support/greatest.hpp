#pragma once

#include "models/problems/outputs.hpp"
#include "runtime/rounds/program.hpp"

namespace lockstep {

/// Floods the greatest of the nodes' numbers, each of which is below n, in at most diameter + 1 rounds.
struct FloodGreatest {
  using Message = int64_t;  // the greatest that the sender knows
  using Combine = Greatest<int64_t>;
  struct State {
    int64_t greatest = unreachable;  // if the node takes no part
  };

  static void measure(Meter& meter, Message number) { meter.id(number); }
  static int64_t output(const State& state) { return state.greatest; }

  void round(auto& self) const {
    int64_t& greatest = self.state.greatest;
    if (greatest != unreachable && (self.round() == 0 || self.combined() > greatest))
      self.broadcast(greatest = std::max(greatest, self.combined()));
    self.sleep();
  }
};

}  // namespace lockstep
