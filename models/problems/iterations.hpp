#pragma once
// Problems that are defined as the result of an iteration. Their checkers repeat it by another method.

#include "models/problems/problem.hpp"

namespace lockstep {

/// LDBC Graphalytics' PageRank: a fixed number of iterations, with the rank of sinks spread over all nodes.
struct PageRankScores {
  using Output = double;
  static int64_t iterations(const Parameters& parameters) { return parameters.iterations.value_or(20); }
  static Verdict check(const Question& question, std::span<const Output> answer);
};

/// LDBC Graphalytics' communities: each iteration takes the commonest label around, and of those the least.
struct PropagatedLabels {
  using Output = GlobalId;
  static int64_t iterations(const Parameters& parameters) { return parameters.iterations.value_or(10); }
  static Verdict check(const Question& question, std::span<const Output> answer);
};

/// Colours that are equal exactly where colour refinement (1-WL) leaves them so: after the given number of
/// iterations, or else for good. The inputs are the first colours.
struct RefinedColours {
  using Output = int64_t;
  static Verdict check(const Question& question, std::span<const Output> answer);
};

}  // namespace lockstep
