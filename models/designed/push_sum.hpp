#pragma once
// The mean of the inputs by push-sum gossip (Kempe, Dobra and Gehrke 2003). Asynchronous, without ids;
// messages of 128 bits. At each turn a node gives half of its sum and weight to a random neighbour. Their
// ratio nears the mean as fast as a random walk mixes.

#include "models/problems/averages.hpp"

namespace lockstep {

struct PushSum {
  static constexpr Declaration declaration{.name = "push-sum",
                                           .summary = "the mean of the inputs by gossip, without rounds",
                                           .network = Network::async,
                                           .knows = {.input = true},
                                           .uses = {.iterations = true},
                                           .per_port = true,
                                           .undirected_only = true};
  using Problem = ComponentMeans;
  struct Message {
    double sum;
    double weight;
  };
  struct State {
    Message held = {0, 1};
    int64_t turns = 0;
  };
  static constexpr int64_t ticks_per_turn = 10;
  /// A leaf that a hub seldom picks must not halve itself to 0.
  static constexpr double least_weight = 0x1p-40;

  explicit PushSum(const Parameters& parameters) : turns(parameters.iterations.value_or(200)) {}
  int64_t turns;

  static void measure(Meter& meter, const Message& share) {
    meter.word(share.sum);
    meter.word(share.weight);
  }
  static double output(const State& state) { return state.held.sum / state.held.weight; }

  void begin(auto& self) const {
    self.state.held.sum = self.input();
    if (self.degree() > 0) wake(self);
  }
  void wake(auto& self) const {
    if (self.state.turns++ == turns) return;
    Message& held = self.state.held;
    if (held.weight > least_weight)
      self.send(self.coins().below(self.degree()), held = {held.sum / 2, held.weight / 2});
    self.wake_after(ticks_per_turn);
  }
  void receive(auto& self, size_t /*port*/, const Message& share) const {
    self.state.held = {self.state.held.sum + share.sum, self.state.held.weight + share.weight};
  }
};

}  // namespace lockstep
