#pragma once
// Shortest paths by distributed Bellman-Ford. CONGEST; at most n rounds; messages of 64 bits. A node speaks
// whenever its distance falls. A negative cycle keeps it going until the round cap.

#include "models/problems/distances.hpp"

namespace lockstep {

struct BellmanFord {
  static constexpr Declaration declaration{.name = "bellman-ford",
                                           .summary = "least total weight from the source",
                                           .knows = {.source = true},
                                           .sends_along = Direction::out};
  using Problem = ShortestPaths;
  using Message = double;  // the sender's distance
  using Combine = Least<double>;
  struct State {
    double distance = Combine::neutral;
  };

  static void measure(Meter& meter, Message distance) { meter.word(distance); }
  static Message across(Message distance, double weight) { return distance + weight; }
  static double output(const State& state) { return state.distance; }

  void round(auto& self) const {
    const double best = self.round() == 0 && self.is_source() ? 0 : self.combined();
    if (best < self.state.distance) {
      self.state.distance = best;
      self.broadcast(best);
    }
    self.sleep();
  }
};

}  // namespace lockstep
