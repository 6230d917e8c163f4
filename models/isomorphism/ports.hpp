#pragma once

#include <optional>

#include "models/isomorphism/coloured_graph.hpp"

namespace lockstep {

/// Adds to each arc's label the numbers of its ports at both ends. A node numbers its ports in the order of
/// its arcs, which must ascend, or with a key in a shuffled order.
inline void number_ports(ColouredGraph& graph, std::optional<uint64_t> key = {}) {
  const auto port = [&](uint32_t node, uint32_t towards) {
    const auto neighbours = graph.neighbours(node);
    const uint64_t place = std::ranges::lower_bound(neighbours, towards) - neighbours.begin();
    return key ? Permutation(hash_of(*key, node), neighbours.size())(place) : place;
  };
  Colour* label = graph.labels.data();
  for (uint32_t node = 0; node < graph.size(); ++node) {
    for (const uint32_t other : graph.neighbours(node)) {
      *label = hash_of(*label, port(node, other), port(other, node)) | 1;
      ++label;
    }
  }
}

}  // namespace lockstep
