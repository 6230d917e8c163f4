#pragma once

#include "models/problems/problem.hpp"

namespace lockstep {

constexpr const char* distance_overflow = "its distance overflows a 64-bit float; scale the weights down";

/// Collective.
bool has_negative_weight(const Share& share);

/// Each node's distance from the source in hops, along arcs if the graph is directed.
struct HopDistances {
  using Output = int64_t;
  static Verdict check(const Question& question, std::span<const Output> answer);
};

/// Each node's least total weight from the source.
struct ShortestPaths {
  using Output = double;
  static constexpr bool uses_weights = true;
  static void admit(const Question& question);
  static Verdict check(const Question& question, std::span<const Output> answer);
};

}  // namespace lockstep
