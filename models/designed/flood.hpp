#pragma once
// Flooding. CONGEST, without ids or ports; at most the source's eccentricity + 1 rounds; messages of one bit.
// Every node passes the news on once, when it first hears it.

#include "models/problems/reachability.hpp"

namespace lockstep {

struct Flood {
  static constexpr Declaration declaration{.name = "flood",
                                           .summary = "which nodes news from the source reaches",
                                           .knows = {.source = true},
                                           .sends_along = Direction::out};
  using Problem = Reachability;
  enum class Message : uint8_t { news };
  struct State {
    bool informed = false;
  };

  static void measure(Meter& meter, Message /*news*/) { meter.flag(true); }
  static int64_t output(const State& state) { return state.informed ? 1 : 0; }

  void round(auto& self) const {
    if (self.round() == 0 && !self.is_source()) return self.sleep();
    self.state.informed = true;
    self.broadcast(Message::news);
    self.halt();
  }
};

}  // namespace lockstep
