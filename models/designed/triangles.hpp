#pragma once
// Triangles at each node. LOCAL; 2 rounds; messages of O(sqrt(m) log n) bits.

#include "models/problems/triangle_counts.hpp"
#include "models/support/neighbour_links.hpp"

namespace lockstep {

struct Triangles : NeighbourLinks {
  static constexpr Declaration declaration{.name = "triangles",
                                           .summary = "the triangles at each node",
                                           .network = Network::local,
                                           .knows = {.id = true, .node_count = true}};
  using Problem = TriangleCounts;

  static int64_t output(const State& state) { return state.links; }
  void round(auto& self) const { count(self, false); }
};

}  // namespace lockstep
