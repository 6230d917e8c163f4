#pragma once

#include "models/problems/problem.hpp"

namespace lockstep {

/// 1 for the nodes that the source reaches, along arcs if the graph is directed; 0 for the others.
struct Reachability {
  using Output = int64_t;
  static Verdict check(const Question& question, std::span<const Output> answer);
};

}  // namespace lockstep
