#pragma once

#include "models/problems/problem.hpp"

namespace lockstep {

/// For each node, the greatest k for which it lies in a subgraph whose degrees are all k or more.
struct CoreNumbers {
  using Output = int64_t;
  static Verdict check(const Question& question, std::span<const Output> answer);
};

}  // namespace lockstep
