#pragma once
// What a node can output besides one int64_t, double or GlobalId. `fields` lists what is written and hashed.

#include <limits>
#include <tuple>

#include "partitions/graph/ids.hpp"

namespace lockstep {

/// As a whole-number output: no finite value.
constexpr std::int64_t unreachable = std::numeric_limits<std::int64_t>::max();

/// A node's place in a rooted tree, whose root is its own parent.
struct TreePlace {
  GlobalId parent = no_node;
  std::int64_t depth = unreachable;
  std::int64_t subtree = 0;  // its nodes, this one included

  static constexpr const char* header = "node,parent,depth,subtree";
  static auto fields(auto& place) { return std::tie(place.parent, place.depth, place.subtree); }
  bool operator==(const TreePlace&) const = default;
};

/// What a node says of one of its edges.
struct PortOutput {
  GlobalId neighbour;
  std::int64_t value;
  Direction direction;

  static constexpr const char* header = "source,target,value";
  static auto fields(auto& port) { return std::tie(port.neighbour, port.value); }
};

/// A row of a routing table.
struct RoutingEntry {
  GlobalId target;
  GlobalId next_hop;
  double distance;

  static constexpr const char* header = "node,target,next_hop,distance";
  static auto fields(auto& entry) { return std::tie(entry.target, entry.next_hop, entry.distance); }
  bool operator==(const RoutingEntry&) const = default;
};

/// An edge that a node has learned of, from its end `source`, which is `hops` away.
struct SeenEdge {
  GlobalId source;
  GlobalId target;
  std::int64_t hops;

  static constexpr const char* header = "node,source,target,hops";
  static auto fields(auto& edge) { return std::tie(edge.source, edge.target, edge.hops); }
  bool operator==(const SeenEdge&) const = default;
};

}  // namespace lockstep
