#pragma once

#include "models/problems/problem.hpp"

namespace lockstep {

/// The number of triangles at each node, directions aside.
struct TriangleCounts {
  using Output = int64_t;
  static Verdict check(const Question& question, std::span<const Output> answer);
};

/// LDBC Graphalytics' local clustering coefficient: the share of the possible arcs among a node's
/// neighbours that exist, an undirected edge being two arcs.
struct ClusteringCoefficients {
  using Output = double;
  static Verdict check(const Question& question, std::span<const Output> answer);
};

}  // namespace lockstep
