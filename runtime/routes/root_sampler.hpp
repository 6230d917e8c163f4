#pragma once

#include <cstddef>

namespace lockstep {

/// SubgraphDrop: roots are added until every node is in `cover` chosen subgraphs, or in all that hold it.
struct RootSampler {
  enum class Rule {
    random,     // in a random order
    farthest,   // the node farthest from those chosen
    set_cover,  // the root whose subgraph holds most of the least covered nodes
  };
  Rule rule;
  std::size_t cover;
};

}  // namespace lockstep
