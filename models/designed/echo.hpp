#pragma once
// The echo algorithm (Chang 1982): a spanning tree whose root learns when it is complete, and how large it
// is. CONGEST; at most twice the source's eccentricity + 1 rounds; one message of 2 log n + 1 bits each way
// on every edge. It does not rely on timing.

#include "models/problems/rooted_trees.hpp"
#include "models/support/echo_wave.hpp"

namespace lockstep {

struct Echo : EchoWave {
  static constexpr Declaration declaration{.name = "echo",
                                           .summary = "a spanning tree by a wave and its echo",
                                           .knows = {.id = true, .source = true},
                                           .per_port = true,
                                           .undirected_only = true};
  using Problem = RootedTree;

  static TreePlace output(const State& state) { return state.place; }

  void round(auto& self) const {
    take_part(self, self.state, self.is_source(), self.inbox());
    self.state.place.subtree > 0 ? self.halt() : self.sleep();
  }
};

}  // namespace lockstep
