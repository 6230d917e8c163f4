#pragma once

#include "models/problems/problem.hpp"

namespace lockstep {

/// A tree that spans the source's component from the source. The other nodes have no place in it.
struct RootedTree {
  using Output = TreePlace;
  static Verdict check(const Question& question, std::span<const Output> answer);
};

/// One in which every depth is the distance from the source.
struct BreadthFirstTree {
  using Output = TreePlace;
  static Verdict check(const Question& question, std::span<const Output> answer);
};

}  // namespace lockstep
