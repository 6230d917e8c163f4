#pragma once
// A colouring with Delta + 1 colours by random trials (Johansson 1999). CONGEST, without ids; O(log n) phases
// of two rounds with high probability; messages of log n bits. A node tries one of the colours 0..degree that
// no neighbour has kept, and keeps it if no neighbour tried the same. In phase i it draws from the lowest 2^i
// of them, which costs at most log Delta phases and saves most colours where there are hubs.

#include "models/problems/colourings.hpp"

namespace lockstep {

struct Coloring {
  static constexpr Declaration declaration{.name = "coloring",
                                           .summary = "a colouring with Delta + 1 colours, at random",
                                           .undirected_only = true};
  using Problem = DeltaPlusOneColouring;
  using Message = uint32_t;  // a colour: tried in one round, kept in the next
  static constexpr Message none = std::numeric_limits<Message>::max();
  struct State {
    Message tried = none;
    bool kept = false;
  };
  struct PortState {
    Message kept = none;
  };

  static void measure(Meter& meter, Message colour) { meter.id(colour); }
  static int64_t output(const State& state) { return state.kept ? state.tried : unreachable; }

  void round(auto& self) const {
    if (self.round() % 2 == 0) {
      for (const auto [port, colour] : self.inbox()) self.port_state(port).kept = colour;
      self.broadcast(self.state.tried = draw_free_colour(self));
    } else if (std::ranges::count(self.messages(), self.state.tried) == 0) {
      self.state.kept = true;
      self.broadcast(self.state.tried);
      self.halt();
    }
  }

 private:
  static Message draw_free_colour(auto& self) {
    const std::span<int64_t> taken = self.workspace().integers(self.degree() + 1);
    for (size_t port = 0; port < self.degree(); ++port) {
      if (self.port_state(port).kept < taken.size()) taken[self.port_state(port).kept] = 1;
    }
    const int64_t window = int64_t{2} << std::min<int64_t>(self.round() / 2, 32);
    uint64_t skipped = self.coins().below(std::min<int64_t>(window, std::ranges::count(taken, 0)));
    Message colour = 0;
    while (taken[colour] != 0 || skipped-- > 0) ++colour;
    return colour;
  }
};

}  // namespace lockstep
