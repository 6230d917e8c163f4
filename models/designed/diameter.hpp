#pragma once
// The diameter in hops of each node's component: the nodes find their eccentricities (Holzer and Wattenhofer
// 2012) and flood the greatest. CONGEST; 3 n + O(diameter) rounds; messages of O(log n) bits.

#include "models/problems/eccentricities.hpp"
#include "models/support/all_pairs_waves.hpp"
#include "models/support/greatest.hpp"

namespace lockstep {

struct Diameter : FloodGreatest {
  static constexpr Declaration declaration{
      .name = "diameter", .summary = "each component's diameter, by pipelined all-pairs BFS"};
  using Problem = Diameters;
  using Before = AllPairsWaves;

  static State start(const Before::State& searched) { return {searched.eccentricity}; }
  static int64_t rounds_per_node(int64_t nodes) { return Before::rounds_per_node(nodes) + 1; }
};

}  // namespace lockstep
