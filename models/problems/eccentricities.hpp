#pragma once

#include "models/problems/problem.hpp"

namespace lockstep {

/// Each node's greatest distance in hops to a node of its component.
struct Eccentricities {
  using Output = int64_t;
  static constexpr double most_work = 1e11;  // of 2 n m, for each rank
  static void admit(const Question& question);
  static Verdict check(const Question& question, std::span<const Output> answer);
};

/// The greatest eccentricity in each node's component.
struct Diameters : Eccentricities {
  static Verdict check(const Question& question, std::span<const Output> answer);
};

}  // namespace lockstep
