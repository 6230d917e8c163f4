#pragma once
// A maximal matching by random proposals (after Israeli and Itai 1986). CONGEST, without ids; O(log n) phases
// of three rounds with high probability; messages of one bit. The free nodes say that they are free. Each
// tosses a coin: on heads it proposes to a random free neighbour, and on tails it accepts a random proposal.

#include "models/problems/edge_sets.hpp"

namespace lockstep {

struct Matching {
  static constexpr Declaration declaration{
      .name = "matching", .summary = "a maximal matching", .per_port = true, .undirected_only = true};
  using Problem = MaximalMatching;
  enum class Message : uint8_t { signal };  // by its round: "I am free", a proposal or its acceptance
  struct State {
    bool proposed = false;
  };
  struct PortState {
    bool matched = false;
  };

  static void measure(Meter& meter, Message /*signal*/) { meter.flag(true); }
  static int64_t output(const PortState& port) { return port.matched ? 1 : 0; }

  void round(auto& self) const {
    if (self.round() % 3 == 0) {
      if (!self.state.proposed || self.inbox().empty()) return self.broadcast(Message::signal);
      self.port_state((*self.inbox().begin()).port).matched = true;
      self.halt();
    } else if (self.round() % 3 == 1) {
      if (self.inbox().empty()) return self.halt();
      self.state.proposed = self.coins().chance(0.5);
      if (self.state.proposed) self.send(random_sender(self), Message::signal);
    } else if (!self.state.proposed && !self.inbox().empty()) {
      const size_t port = random_sender(self);
      self.port_state(port).matched = true;
      self.send(port, Message::signal);
      self.halt();
    }
  }

 private:
  static size_t random_sender(auto& self) {
    const std::span<int64_t> ports = self.workspace().integers(self.degree());
    size_t count = 0;
    for (const auto [port, signal] : self.inbox()) ports[count++] = static_cast<int64_t>(port);
    return ports[self.coins().below(count)];
  }
};

}  // namespace lockstep
