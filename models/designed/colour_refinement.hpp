#pragma once
// Colour refinement (1-WL) with hashed colours. CONGEST, without ids; one round per iteration; messages of
// 63 bits. Without a set number of iterations it runs until the classes stop splitting, which no node can
// see: counting them is one collective per round.

#include "models/problems/iterations.hpp"
#include "partitions/support/random.hpp"

namespace lockstep {

struct ColourRefinement {
  static constexpr Declaration declaration{.name = "wl",
                                           .summary = "colour refinement (1-WL), until stable",
                                           .knows = {.input = true},
                                           .uses = {.iterations = true}};
  using Problem = RefinedColours;
  using Message = int64_t;  // the sender's colour
  using Collective = DistinctCount;
  struct State {
    int64_t colour = 0;
    int64_t classes = -1;
  };

  explicit ColourRefinement(const Parameters& parameters) : iterations(parameters.iterations) {}
  std::optional<int64_t> iterations;

  static void measure(Meter& meter, Message colour) {
    meter.integer(colour, std::numeric_limits<int64_t>::max());
  }
  static int64_t output(const State& state) { return state.colour; }

  void round(auto& self) const {
    if (!iterations && std::exchange(self.state.classes, self.total()) == self.total()) return self.halt();
    uint64_t multiset = self.round() == 0 ? std::bit_cast<uint64_t>(self.input() + 0.0) : 0;  // -0 is 0
    for (const auto [port, colour] : self.inbox())
      multiset += mix(colour + mix(static_cast<uint64_t>(self.direction(port))));
    self.state.colour = static_cast<int64_t>(hash_of(self.state.colour, multiset) >> 1);
    if (self.round() == iterations) return self.halt();
    if (!iterations) self.contribute(self.state.colour);
    self.broadcast(self.state.colour);
  }
};

}  // namespace lockstep
