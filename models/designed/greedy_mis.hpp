#pragma once
// The maximal independent set that a greedy pass finds in the order of the inputs (Blelloch, Fineman and Shun
// 2012). CONGEST; two messages on each port; O(log n) rounds with high probability if that order is random
// (Fischer and Noever 2018).

#include "models/problems/node_sets.hpp"
#include "models/support/turn_taking.hpp"

namespace lockstep {

struct GreedyMis : TurnTaking {
  static constexpr Declaration declaration{
      .name = "greedy-mis",
      .summary = "a maximal independent set, greedily in the order of the inputs",
      .knows = {.id = true, .input = true},
      .undirected_only = true};
  using Problem = MaximalIndependentSet;

  static void measure(Meter& meter, const Message& message) {
    measure_place(meter, message);
    meter.integer(std::min<int64_t>(message.answer, 2), 2);
  }

  void round(auto& self) const {
    if (self.round() == 0) return announce(self);
    for (const auto [port, message] : self.inbox()) {
      if (message.answer == 1) return decide(self, 0);
      if (is_ahead(self, message)) self.state.ahead += message.answer == unreachable ? 1 : -1;
    }
    self.state.ahead == 0 ? decide(self, 1) : self.sleep();
  }

 private:
  static void decide(auto& self, int64_t answer) {
    self.state.answer = answer;
    announce(self);
    self.halt();
  }
};

}  // namespace lockstep
