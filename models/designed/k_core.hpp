#pragma once
// Core numbers (Montresor, De Pellegrini and Miorandi 2013). CONGEST, without ids; at most n rounds; messages
// of log n bits. A node's estimate starts at its degree, and falls to the greatest k for which k neighbours
// have estimates of k or more.

#include "models/problems/cores.hpp"

namespace lockstep {

struct KCore {
  static constexpr Declaration declaration{.name = "k-core",
                                           .summary = "the greatest k for which a node is in the k-core",
                                           .undirected_only = true};
  using Problem = CoreNumbers;
  using Message = uint32_t;  // the sender's estimate
  struct State {
    uint32_t estimate = 0;
    uint32_t supporters = 0;  // neighbours whose estimates are no less
  };
  struct PortState {
    uint32_t estimate = ~uint32_t{0};
  };

  static void measure(Meter& meter, Message estimate) { meter.id(estimate); }
  static int64_t output(const State& state) { return state.estimate; }

  void round(auto& self) const {
    State& state = self.state;
    if (self.round() == 0) self.broadcast(state.estimate = state.supporters = self.degree());
    for (const auto [port, estimate] : self.inbox()) {
      const uint32_t before = std::exchange(self.port_state(port).estimate, estimate);
      if (before >= state.estimate && estimate < state.estimate) --state.supporters;
    }
    if (state.supporters < state.estimate) lower_estimate(self);
    self.sleep();
  }

 private:
  static void lower_estimate(auto& self) {
    State& state = self.state;
    const std::span<int64_t> neighbours_at = self.workspace().integers(state.estimate + 1);
    for (size_t port = 0; port < self.degree(); ++port)
      ++neighbours_at[std::min(self.port_state(port).estimate, state.estimate)];
    while (state.supporters < state.estimate) state.supporters += neighbours_at[--state.estimate];
    self.broadcast(state.estimate);
  }
};

}  // namespace lockstep
