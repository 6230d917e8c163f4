#pragma once
// What a new kind of overlay is made of. Models see only the Learner that results.

#include "runtime/learned/channels.hpp"
#include "runtime/learned/learner.hpp"
#include "runtime/routes/overlay_routes.hpp"

namespace lockstep {

/// Virtual nodes, each hosted by a real one, and the links along which they broadcast. The functions are
/// collective. `rows` and `links` run once per scene, or once per step if the name starts with
/// `Scene::drawn`.
struct Overlay {
  std::string name;
  std::function<Rows(Scene&)> rows;
  std::function<Route(Scene&, NeighbourChoice)> links;
  Estimate row_estimate;
  Estimate link_estimate;
  Channel::Cost cost = Channel::Cost::round;  // `collective` unless the links follow real edges
  bool symmetric = true;                      // on an undirected graph, every link has its reverse
  /// If the links start at other rows than its own: those, and how a message gets there without travelling.
  Domain* senders = nullptr;
  std::function<Operation*(Operation*)> at_senders = {};
};

/// Null stands for the input graph.
using FindTags = std::function<const Tags*(Scene&)>;
Overlay tagged_overlay(const std::string& name, const FindTags& tags, Estimate rows, Estimate links);

/// Counts a round of set-up in which every node sends `bits` to each neighbour.
void count_announcement(Trace& trace, const std::string& name, int64_t bits);

/// Puts each row of a domain into one group, whose pairs are then held where the group's row is.
struct Grouping {
  Channel* collect;        // from the members to the groups; a group's links are in the order of keys
  Estimate pair_estimate;  // the sum of the squared sizes of this rank's groups

  /// If the members are relayed to the group and back in `collect->rounds` rounds: the traffic of bringing in
  /// one row of each. Without it they are taken to stay where they are, and each product is a collective.
  std::function<std::vector<Route::Traffic>(Scene&)> relays = {};
};

}  // namespace lockstep
