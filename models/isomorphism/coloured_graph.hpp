#pragma once

#include "partitions/graph/small_graph.hpp"
#include "partitions/support/array.hpp"
#include "partitions/support/random.hpp"

namespace lockstep {

/// A hash of all that a test knows about something, so that graphs need no common dictionary. A multiset of
/// colours is their sum, which no order or division of work changes.
using Colour = uint64_t;
using Colours = Array<Colour>;

/// The colour of a multiset.
inline Colour digest_of(std::span<const Colour> colours) {
  Colour sum = 0;
  for (const Colour colour : colours) sum += hash_of(colour);
  return sum;
}

/// A whole graph with colours on its nodes and arcs. Every arc has a reverse, whose label follows from its
/// own. Labels are odd, because they multiply the colours that cross them.
struct ColouredGraph {
  static constexpr Colour plain_colour = random_key(0, "plain node");
  static constexpr Colour plain_label = random_key(0, "plain arc") | 1;

  Colours colours;
  Lists<uint32_t> arcs;
  Colours labels;  // by arc

  uint32_t size() const { return static_cast<uint32_t>(colours.size()); }
  size_t arc_count() const { return labels.size(); }
  /// Nodes and arcs: the cost of one pass.
  double volume() const { return static_cast<double>(size() + arc_count()); }
  std::span<const uint32_t> neighbours(uint32_t node) const { return arcs[node]; }

  /// Calls `visit(neighbour, label)`.
  template <class Visit>
  void for_each_arc(uint32_t node, const Visit& visit) const {
    for (size_t arc = arcs.offsets[node], end = arcs.offsets[node + 1]; arc < end; ++arc)
      visit(arcs.items[arc], labels[arc]);
  }

  // A graph is built node by node: first the arcs, then the node itself.
  void add_arc(uint32_t neighbour, Colour label = plain_label) {
    arcs.items.push_back(neighbour);
    labels.push_back(label);
  }
  void add_node(Colour colour = plain_colour) {
    colours.push_back(colour);
    arcs.close_list();
  }
  void clear() {
    colours.clear();
    labels.clear();
    arcs.items.clear();
    arcs.offsets.resize(1);
  }
};

/// Makes `ball` the subgraph induced within `radius` hops of `root`, which becomes node 0, with those
/// colours. Returns its nodes as `finder` does.
inline std::span<const uint32_t> cut_ball(const ColouredGraph& graph, const Colours& colours, uint32_t root,
                                          uint32_t radius, BallFinder& finder, ColouredGraph& ball) {
  const std::span<const uint32_t> nodes = finder.find(graph, root, radius);
  ball.clear();
  for (const uint32_t node : nodes) {
    graph.for_each_arc(node, [&](uint32_t other, Colour label) {
      if (finder.place_of(other) != BallFinder::outside) ball.add_arc(finder.place_of(other), label);
    });
    ball.add_node(colours[node]);
  }
  return nodes;
}

}  // namespace lockstep
