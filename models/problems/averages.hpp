#pragma once

#include "models/problems/problem.hpp"

namespace lockstep {

/// The mean input of each node's component, to a thousandth of the range of the inputs there.
struct ComponentMeans {
  using Output = double;
  static void admit(const Question& question);
  static Verdict check(const Question& question, std::span<const Output> answer);
};

}  // namespace lockstep
