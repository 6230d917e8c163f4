#pragma once

#include "partitions/graph/share.hpp"

namespace lockstep {

/// Cuts induced subgraphs out of a share, without communication and at a cost that follows their size.
class SubgraphCutter {
 public:
  explicit SubgraphCutter(const Share& whole);

  struct Subgraph {
    Share share;
    Array<size_t> whole_ports;  // each port's place in the whole share
  };
  /// `nodes` is ascending. It holds a ghost exactly if the ghost's owner chooses that node, and with each
  /// chosen boundary node all its neighbours.
  Subgraph cut(std::span<const LocalId> nodes);

 private:
  static constexpr uint32_t absent = UINT32_MAX;

  const Share& whole_;
  Array<uint32_t> place_;
};

}  // namespace lockstep
