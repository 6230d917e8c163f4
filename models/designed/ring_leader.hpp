#pragma once
// The greatest id of a ring that has no sense of direction (Hirschberg and Sinclair 1980). Asynchronous;
// O(n log n) messages of 2 log n + 2 bits. A candidate probes twice as far each time both its probes come
// back, and a greater id swallows them. The probe that goes all the way round is the leader's.

#include "models/problems/connectivity.hpp"

namespace lockstep {

struct RingLeader {
  static constexpr Declaration declaration{.name = "ring-leader",
                                           .summary = "the greatest id of a ring, without rounds",
                                           .network = Network::async,
                                           .knows = {.id = true},
                                           .per_port = true,
                                           .undirected_only = true};
  using Problem = RingLeaders;
  struct Message {
    GlobalId candidate;
    int64_t hops_left;  // 0 on the way back
  };
  struct State {
    int64_t reach = 1;
    int replies = 0;
    bool leads = false;
  };

  static void measure(Meter& meter, const Message& message) {
    meter.id(message.candidate);
    meter.integer(message.hops_left, 2 * meter.nodes());
  }
  static int64_t output(const State& state) { return state.leads ? 1 : 0; }

  void begin(auto& self) const { self.broadcast({self.id(), self.state.reach}); }
  void receive(auto& self, size_t port, const Message& message) const {
    const size_t onward = (port + 1) % self.degree();
    if (message.candidate > self.id()) {
      const bool turns = message.hops_left == 1;
      self.send(turns ? port : onward, {message.candidate, std::max<int64_t>(0, message.hops_left - 1)});
    } else if (message.candidate == self.id() && message.hops_left > 0) {
      self.state.leads = true;
    } else if (message.candidate == self.id() && ++self.state.replies % 2 == 0) {
      self.state.reach *= 2;
      begin(self);
    }
  }
};

}  // namespace lockstep
