#pragma once

#include "models/problems/problem.hpp"

namespace lockstep {

/// Each node lists, in any order, all edges of every node that is fewer than `radius` hops away.
struct Balls {
  using Output = std::vector<SeenEdge>;
  static constexpr double most_work = 2e8;  // listed edges, for each rank
  static int64_t radius(const Parameters& parameters) { return parameters.hops.value_or(2); }
  static void admit(const Question& question);
  static Verdict check(const Question& question, const Lists<SeenEdge>& answer);
};

}  // namespace lockstep
