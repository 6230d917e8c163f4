#pragma once

#include "models/problems/problem.hpp"

namespace lockstep {

/// For every node that it can reach, in ascending order and itself included, a node lists the least total
/// weight and the neighbour on a path of that weight.
struct RoutingTables {
  using Output = std::vector<RoutingEntry>;
  static constexpr bool uses_weights = true;
  static constexpr double most_work = 1e10;  // of 2 n m, for each rank
  static void admit(const Question& question);
  static Verdict check(const Question& question, const Lists<RoutingEntry>& answer);
};

}  // namespace lockstep
