#pragma once
// Balanced Forman curvature (Topping, Di Giovanni, Chamberlain, Dong and Bronstein 2022).

#include <array>
#include <cmath>

#include "models/structure/neighbour_lists.hpp"
#include "partitions/graph/id_index.hpp"
#include "partitions/graph/share.hpp"
#include "partitions/support/threads.hpp"
#include "runtime/ledger.hpp"

namespace lockstep {

/// All that an edge's curvature depends on. Only 4-cycles through it that have no diagonal count.
struct EdgeShape {
  std::array<int64_t, 2> degrees{};
  int64_t triangles = 0;
  int64_t corners = 0;  // the neighbours of either end that are on a 4-cycle
  int64_t busiest = 0;  // the most 4-cycles through one of them

  double curvature() const;
};

using ListOf = Callback<Neighbours, GlobalId>;

/// The triangles and 4-cycles on a node's edges, from what it knows: its own list and those of its
/// neighbours. Paths of two hops are sorted once by where they end, so an edge costs about as much as it has
/// 4-cycles.
class Surroundings {
 public:
  /// Turns to a node that has a neighbour. The buffers are kept from node to node.
  void centre_on(GlobalId node, ListOf list_of);

  /// Of the edge at `port`, without the cycles through `ignored`.
  EdgeShape shape(size_t port, GlobalId ignored = no_node);
  /// How many of the last shape's cycles pass a neighbour of one of its ends alone.
  int64_t cycles_through(GlobalId corner) const;

 private:
  struct Neighbour {
    int64_t degree;
    size_t begin = 0;  // of its own neighbours in `reached_`
    size_t end = 0;
  };

  std::span<const uint32_t> reached_by(size_t port) const {
    return std::span(reached_).subspan(neighbours_[port].begin,
                                       neighbours_[port].end - neighbours_[port].begin);
  }
  void reach_known(Neighbours list);
  void sort_ways();

  /// The neighbours are numbered by their ports, and the nodes beyond them follow.
  IntegerMap<uint32_t> numbers_;
  std::vector<Neighbour> neighbours_;
  std::vector<uint32_t> reached_;
  Lists<uint32_t> ways_;             // by number: the ports that reach it
  std::vector<uint32_t> is_corner_;  // by port
  std::vector<uint32_t> cycles_;     // by number
};

/// Calls `visit(port, curvature)` for the edges that `node` answers for: those to a neighbour of greater
/// degree, or of equal degree and greater id. So a hub's edges are its neighbours' work.
void for_own_edges(GlobalId node, ListOf list_of, Callback<void, size_t, double> visit);

struct EdgeCurvature {
  double curvature = HUGE_VAL;
  GlobalId first = no_node;  // the end that answers for it
  GlobalId second = no_node;

  auto operator<=>(const EdgeCurvature&) const = default;
};

struct Curvatures {
  Array<EdgeCurvature> edges;  // those that this rank's nodes answer for
  Ledger ledger;
};

/// Collective: a LOCAL program of two rounds.
Curvatures balanced_forman_curvatures(const Share& share);

/// Collective: whether all curvatures take at most about a minute. Large hubs with common neighbours do not.
bool curvatures_are_affordable(const Share& share);

}  // namespace lockstep
