#pragma once
// PageRank as LDBC Graphalytics defines it. CONGEST; one round per iteration; messages of 64 bits, in fixed
// point so that their sum is exact. Spreading the rank of sinks is one collective per iteration.

#include "models/problems/iterations.hpp"

namespace lockstep {

struct PageRank {
  static constexpr Declaration declaration{.name = "pagerank",
                                           .summary = "PageRank after a number of iterations",
                                           .knows = {.node_count = true},
                                           .uses = {.iterations = true, .damping = true},
                                           .sends_along = Direction::out};
  using Problem = PageRankScores;
  using Message = int64_t;  // a share of the sender's rank
  using Combine = Sum<int64_t>;
  using Collective = Sum<int64_t>;
  static constexpr double whole = 0x1p62;  // the rank of all nodes together
  struct State {
    double rank = 0;
  };

  explicit PageRank(const Parameters& parameters)
      : iterations(Problem::iterations(parameters)), damping(parameters.damping) {}
  int64_t iterations;
  double damping;

  static void measure(Meter& meter, Message share) { meter.word(share); }
  static double output(const State& state) { return state.rank / whole; }

  void round(auto& self) const {
    const double spread =
        self.round() == 0 ? whole : (1 - damping) * whole + damping * static_cast<double>(self.total());
    const double rank = spread * (1 / static_cast<double>(self.node_count())) +
                        damping * static_cast<double>(self.combined());
    if (self.round() == iterations) {
      self.state.rank = rank;
      return self.halt();
    }
    const bool is_sink = self.audience() == 0;
    self.contribute(is_sink ? static_cast<int64_t>(rank) : 0);
    if (!is_sink) self.broadcast(static_cast<int64_t>(rank / static_cast<double>(self.audience())));
  }
};

}  // namespace lockstep
