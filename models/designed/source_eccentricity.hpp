#pragma once
// All nodes that the source reaches learn how far its farthest one is. CONGEST, without ids; at most three
// times that distance + 3 rounds; three messages of at most log n + 2 bits each way on every edge. A wave
// numbers the levels, each node reports the deepest below it once its neighbours on the next level have, and
// the source floods the result.

#include "models/problems/extremes.hpp"

namespace lockstep {

struct SourceEccentricity {
  static constexpr Declaration declaration{
      .name = "source-eccentricity",
      .summary = "hops from the source to its farthest node, told to all",
      .knows = {.source = true},
      .undirected_only = true};
  using Problem = EccentricityOfSource;
  /// The parity of a report's level tells the next level from a node's own.
  enum class Kind : uint8_t { even_report, odd_report, wave, result };
  struct Message {
    Kind kind;
    int64_t deepest = 0;
  };
  struct State {
    int64_t level = unreachable;
    int64_t deepest = unreachable;
    uint32_t awaited = 0;  // reports
    bool has_reported = false;
  };

  static void measure(Meter& meter, const Message& message) {
    meter.integer(static_cast<uint64_t>(message.kind), 3);
    if (message.kind != Kind::wave) meter.id(message.deepest);
  }
  static int64_t output(const State& state) { return state.deepest; }

  void round(auto& self) const {
    State& state = self.state;
    if (state.level == unreachable) return join(self);
    if (self.round() < state.level + 2) return;
    for (const auto [port, message] : self.inbox()) {
      if (message.kind == Kind::result) return finish(self, message.deepest);
      if (message.kind == Kind::wave) ++state.awaited;
      if (message.kind != report_from(state.level + 1)) continue;
      --state.awaited;
      state.deepest = std::max(state.deepest, message.deepest);
    }
    if (state.awaited == 0 && self.is_source()) return finish(self, state.deepest);
    if (state.awaited == 0 && !std::exchange(state.has_reported, true))
      self.broadcast({report_from(state.level), state.deepest});
    self.sleep();
  }

 private:
  static Kind report_from(int64_t level) { return level % 2 == 0 ? Kind::even_report : Kind::odd_report; }

  static void join(auto& self) {
    const auto is_wave = [](const Message& message) { return message.kind == Kind::wave; };
    if (!self.is_source() && std::ranges::none_of(self.messages(), is_wave)) return self.sleep();
    self.state.level = self.state.deepest = self.round();
    self.broadcast({Kind::wave});
  }

  static void finish(auto& self, int64_t deepest) {
    self.broadcast({Kind::result, self.state.deepest = deepest});
    self.halt();
  }
};

}  // namespace lockstep
