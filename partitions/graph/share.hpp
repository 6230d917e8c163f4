#pragma once

#include <span>

#include "partitions/graph/graph.hpp"
#include "partitions/graph/halo.hpp"

namespace lockstep {

/// One rank's part of a partitioned graph. Local ids run over the interior nodes, then the boundary nodes
/// (which have a neighbour elsewhere), then the ghosts.
struct Share {
  Communicator comm;
  GraphFacts facts;
  size_t interior = 0;
  size_t owned = 0;
  Array<GlobalId> ids;   // of owned nodes and ghosts
  Ports<LocalId> ports;  // of owned nodes
  HaloPlan halo;

  size_t with_ghosts() const { return ids.size(); }
  std::span<const GlobalId> owned_ids() const { return std::span(ids).first(owned); }
};

/// Collective: gives node `graph.id(row)` to rank `ranks[row]`. Takes the ports out of `graph`.
Share distribute(Graph& graph, std::span<const int> ranks);
/// Collective: the same, with every node staying on its rank.
Share distribute_in_place(Graph& graph);

/// Collective: every rank keeps its range of nodes, in order, and none counts as interior. Weights and
/// directions are left out.
Share share_in_place(const Graph& graph);

/// Collective: as `share_in_place`, but the graph lends its offsets and neighbours, so that they are held
/// once.
Share lend_share(Graph& graph);
/// Makes the graph whole again.
void take_back(Graph& graph, Share lent);

}  // namespace lockstep
