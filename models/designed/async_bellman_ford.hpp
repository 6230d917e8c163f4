#pragma once
// Shortest paths by asynchronous Bellman-Ford. Messages of 64 bits. A node speaks whenever its distance
// falls, which under unlucky delays is exponentially often (Lynch 1996).

#include <cmath>

#include "models/problems/distances.hpp"

namespace lockstep {

struct AsyncBellmanFord {
  static constexpr Declaration declaration{.name = "async-bellman-ford",
                                           .summary = "least total weight from the source, without rounds",
                                           .network = Network::async,
                                           .knows = {.source = true},
                                           .sends_along = Direction::out};
  using Problem = ShortestPaths;
  using Message = double;  // the sender's distance
  struct State {
    double distance = HUGE_VAL;
  };

  static void measure(Meter& meter, Message distance) { meter.word(distance); }
  static double output(const State& state) { return state.distance; }

  void begin(auto& self) const {
    if (self.is_source()) self.broadcast(self.state.distance = 0);
  }
  void receive(auto& self, size_t port, Message distance) const {
    const double offered = distance + self.weight(port);
    if (offered < self.state.distance) self.broadcast(self.state.distance = offered);
  }
};

}  // namespace lockstep
