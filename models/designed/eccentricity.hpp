#pragma once
// Each node's greatest distance in hops within its component, by pipelined searches from all nodes (Holzer
// and Wattenhofer 2012). CONGEST; 3 n + O(diameter) rounds; 2 n m messages of log n + 2 bits, after a
// spanning tree.

#include "models/problems/eccentricities.hpp"
#include "models/support/all_pairs_waves.hpp"

namespace lockstep {

struct Eccentricity : AllPairsWaves {
  static constexpr Declaration declaration{
      .name = "eccentricity", .summary = "hops to the farthest node, by pipelined all-pairs BFS"};
  using Problem = Eccentricities;

  static int64_t output(const State& state) { return state.eccentricity; }
};

}  // namespace lockstep
