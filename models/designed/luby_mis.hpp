#pragma once
// A maximal independent set by random priorities (Luby 1986). CONGEST, without ids; O(log n) phases of two
// rounds with high probability; messages of O(log n) bits. In each phase the undecided nodes draw priorities,
// those that beat all their neighbours join and say so, and their neighbours leave. On a tie neither wins.

#include "models/problems/node_sets.hpp"

namespace lockstep {

struct LubyMis {
  static constexpr Declaration declaration{.name = "mis",
                                           .summary = "a maximal independent set (Luby)",
                                           .knows = {.node_count = true},
                                           .undirected_only = true};
  using Problem = MaximalIndependentSet;
  using Message = uint64_t;  // a priority, of which the least wins, or `joined`
  using Combine = Least<uint64_t>;
  static constexpr Message joined = 0;
  struct State {
    Message said = Combine::neutral;  // last
  };

  static uint64_t largest_priority(int log_n) { return (uint64_t{1} << std::min(2 * log_n + 2, 62)) - 1; }
  static void measure(Meter& meter, Message message) {
    meter.flag(message == joined);
    if (message != joined) meter.integer(message, largest_priority(meter.id_bits()));
  }
  static int64_t output(const State& state) { return state.said == joined ? 1 : 0; }

  void round(auto& self) const {
    if (self.round() % 2 == 0) {
      if (self.combined() == joined) return self.halt();
      self.state.said = 1 + self.coins().below(largest_priority(id_bits(self.node_count())));
      self.broadcast(self.state.said);
    } else if (self.state.said < self.combined()) {
      self.state.said = joined;
      self.broadcast(joined);
      self.halt();
    }
  }
};

}  // namespace lockstep
