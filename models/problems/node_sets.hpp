#pragma once

#include "models/problems/problem.hpp"

namespace lockstep {

// The output is 1 for the nodes of the set, and 0 for the others.

/// No two are adjacent, and none can be added.
struct MaximalIndependentSet {
  using Output = int64_t;
  static Verdict check(const Question& question, std::span<const Output> answer);
};

/// Every other node is adjacent to one. Any size is valid.
struct DominatingSet {
  using Output = int64_t;
  static Verdict check(const Question& question, std::span<const Output> answer);
};

}  // namespace lockstep
