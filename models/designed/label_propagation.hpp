#pragma once
// Communities by label propagation, as LDBC Graphalytics defines it. CONGEST; one round per iteration;
// messages of log n bits. A neighbour joined by arcs both ways counts twice.

#include "models/problems/iterations.hpp"
#include "models/support/commonest.hpp"

namespace lockstep {

struct LabelPropagation {
  static constexpr Declaration declaration{.name = "label-propagation",
                                           .summary = "communities by the commonest label around",
                                           .knows = {.id = true},
                                           .uses = {.iterations = true}};
  using Problem = PropagatedLabels;
  using Message = GlobalId;  // the sender's label
  struct State {
    GlobalId label = no_node;
  };

  explicit LabelPropagation(const Parameters& parameters) : iterations(Problem::iterations(parameters)) {}
  int64_t iterations;

  static void measure(Meter& meter, Message label) { meter.id(label); }
  static GlobalId output(const State& state) { return state.label; }

  void round(auto& self) const {
    if (self.round() == 0) self.state.label = self.id();
    if (const auto labels = self.messages(); !labels.empty())
      self.state.label = commonest(labels, self.workspace());
    if (self.round() == iterations || self.degree() == 0) return self.halt();
    self.broadcast(self.state.label);
  }
};

}  // namespace lockstep
