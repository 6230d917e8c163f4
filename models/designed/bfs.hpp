#pragma once
// Breadth-first search by flooding. CONGEST; at most the source's eccentricity + 1 rounds; messages of
// log n bits. Every node speaks once, when the wave reaches it.

#include "models/problems/distances.hpp"

namespace lockstep {

struct Bfs {
  static constexpr Declaration declaration{.name = "bfs",
                                           .summary = "hops from the source",
                                           .knows = {.source = true},
                                           .sends_along = Direction::out};
  using Problem = HopDistances;
  using Message = int64_t;  // the sender's distance
  struct State {
    int64_t hops = unreachable;
  };

  static void measure(Meter& meter, Message hops) { meter.id(hops); }
  static int64_t output(const State& state) { return state.hops; }

  void round(auto& self) const {
    if (self.round() == 0 && !self.is_source()) return self.sleep();
    self.state.hops = self.round() == 0 ? 0 : (*self.inbox().begin()).message + 1;  // only mail wakes a node
    self.broadcast(self.state.hops);
    self.halt();
  }
};

}  // namespace lockstep
