#pragma once

#include "models/problems/problem.hpp"

namespace lockstep {

// Both ends of an edge say 1 if it is chosen, and 0 if not.

/// Edges without a common end, to which none can be added.
struct MaximalMatching {
  using Output = PortOutput;
  static Verdict check(const Question& question, const Lists<PortOutput>& answer);
};

/// A spanning tree of least weight in each component.
struct MinimumSpanningForest {
  using Output = PortOutput;
  static constexpr bool uses_weights = true;
  static Verdict check(const Question& question, const Lists<PortOutput>& answer);
};

}  // namespace lockstep
