#pragma once
// A maximal independent set by tournaments (Emek and Wattenhofer 2013). Stone Age, with 7 letters and
// counting to one; O(log^2 n) rounds with high probability; messages of 3 bits. A node shows its stage. In a
// tournament it climbs while its coin shows heads, counting its height modulo 3, and wins if it outlasts all
// its neighbours. It waits for neighbours that lag, so that none is ever more than a step apart.

#include "models/problems/node_sets.hpp"

namespace lockstep {

struct StoneAgeMis {
  static constexpr Declaration declaration{.name = "stone-age-mis",
                                           .summary = "a maximal independent set by finite automata",
                                           .network = Network::stone_age,
                                           .undirected_only = true,
                                           .letters = 7,
                                           .counts_to = 1};
  using Problem = MaximalIndependentSet;
  enum Stage : uint8_t { up_0, up_1, up_2, entering, dropped, won, lost, unstarted };
  using Message = Stage;
  struct State {
    Stage stage = unstarted;
  };

  static int64_t output(const State& state) { return state.stage == won ? 1 : 0; }

  void round(auto& self) const {
    const Stage next = next_stage(self);
    if (next == self.state.stage) return self.sleep();
    self.broadcast(self.state.stage = next);
    if (next == won || next == lost) self.halt();
  }

 private:
  static Stage next_stage(auto& self) {
    const auto sees = [&](auto... stages) { return ((self.count(stages) > 0) || ...); };
    const Stage stage = self.state.stage;
    if (stage == unstarted) return entering;
    if (stage == entering) return sees(dropped) ? stage : up_0;
    if (stage == dropped) {
      if (sees(up_0, up_1, up_2)) return stage;
      return sees(won) ? lost : entering;
    }
    const auto above = static_cast<Stage>((stage + 1) % 3);
    const auto below = static_cast<Stage>((stage + 2) % 3);
    if (sees(below) || (stage == up_0 && sees(entering))) return stage;
    if (self.coins().chance(0.5)) return above;
    return sees(stage, above) ? dropped : won;
  }
};

}  // namespace lockstep
