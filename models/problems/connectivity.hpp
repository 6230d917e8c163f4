#pragma once

#include "models/problems/problem.hpp"

namespace lockstep {

/// Each component, directions aside, is named after any one of its nodes.
struct ComponentNames {
  using Output = GlobalId;
  static Verdict check(const Question& question, std::span<const Output> answer);
};

/// 1 for one node in each component, and 0 for the others.
struct Leaders {
  using Output = int64_t;
  static Verdict check(const Question& question, std::span<const Output> answer);
};

/// The same where every component is a ring.
struct RingLeaders : Leaders {
  static void admit(const Question& question);
};

}  // namespace lockstep
