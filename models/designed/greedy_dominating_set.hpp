#pragma once
// A dominating set within a factor of 4/3 (ln(Delta + 1) + 1) of the least, by the greedy rule with votes
// (after Rajagopalan and Vazirani 1993). CONGEST; at most n phases of four rounds; messages of 2 log n + 1
// bits. A node's span is the number of uncovered nodes that it would cover. Each uncovered node votes for the
// greatest span next to it, and a node joins if it has three quarters of the votes in its span. To ask for
// all would make hubs join one at a time.

#include "models/problems/node_sets.hpp"
#include "models/support/scrambled_id.hpp"

namespace lockstep {

struct GreedyDominatingSet {
  static constexpr Declaration declaration{.name = "dominating-set",
                                           .summary = "a small dominating set, by the greedy rule",
                                           .knows = {.id = true},
                                           .undirected_only = true};
  using Problem = DominatingSet;
  /// Without a span it is a signal, which by its round means "I am uncovered" or "I have joined".
  struct Candidate {
    int64_t span = 0;
    uint64_t tie_breaker = 0;
    auto operator<=>(const Candidate&) const = default;
  };
  using Message = Candidate;
  struct State {
    Candidate own = {};
    Candidate vote = {};
    bool covered = false;
    bool in_set = false;
  };

  static void measure(Meter& meter, const Candidate& candidate) {
    meter.flag(candidate.span > 0);
    if (candidate.span == 0) return;
    meter.id(candidate.span - 1);
    meter.id(unscrambled(candidate.tie_breaker));
  }
  static int64_t output(const State& state) { return state.in_set ? 1 : 0; }

  void round(auto& self) const {
    State& state = self.state;
    const int64_t step = self.round() % 4;
    if (step == 0) {
      state.covered = state.covered || !self.inbox().empty();
      if (!state.covered) self.broadcast({});
    } else if (step == 1) {
      state.own = {state.covered ? 0 : 1, scrambled(self.id())};
      for ([[maybe_unused]] const auto uncovered : self.inbox()) ++state.own.span;
      if (state.own.span == 0) return self.halt();
      self.broadcast(state.vote = state.own);
    } else if (step == 2) {
      if (state.covered) return;
      for (const auto [port, candidate] : self.inbox()) state.vote = std::max(state.vote, candidate);
      self.broadcast(state.vote);
    } else if (is_elected(self)) {
      state.in_set = true;
      self.broadcast({});
      self.halt();
    }
  }

 private:
  static bool is_elected(auto& self) {
    const State& state = self.state;
    int64_t voters = state.covered ? 0 : 1;
    int64_t votes = state.vote == state.own ? voters : 0;
    for (const auto [port, vote] : self.inbox()) {
      ++voters;
      votes += vote == state.own ? 1 : 0;
    }
    return votes > 0 && 4 * votes >= 3 * voters;
  }
};

}  // namespace lockstep
