#pragma once
// Local clustering coefficients, as LDBC Graphalytics defines them. LOCAL; 2 rounds; messages of
// O(sqrt(m) log n) bits.

#include "models/problems/triangle_counts.hpp"
#include "models/support/neighbour_links.hpp"

namespace lockstep {

struct Clustering : NeighbourLinks {
  static constexpr Declaration declaration{.name = "clustering",
                                           .summary = "the local clustering coefficient",
                                           .network = Network::local,
                                           .knows = {.id = true, .node_count = true}};
  using Problem = ClusteringCoefficients;

  static double output(const State& state) {
    return static_cast<double>(state.links) /
           std::max(1.0, static_cast<double>(state.neighbours * (state.neighbours - 1)));
  }

  void round(auto& self) const {
    count(self, true);
    const bool undirected = self.degree() > 0 && self.direction(0) == Direction::both;
    if (undirected) self.state.links *= 2;  // an edge is two arcs
  }
};

}  // namespace lockstep
