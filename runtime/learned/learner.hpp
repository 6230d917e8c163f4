#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <utility>

#include "runtime/learned/value.hpp"

namespace lockstep {

class Trace;
struct Overlay;
struct Domain;
struct Channel;

/// Whose messages reach a node's ports. In a directed graph they travel along the arcs.
enum class Hearing {
  neighbours,
  with_itself,  // its own as well, on one more port; that one is free
};

enum class Pooling { sum, mean, max };

inline NodeValue pooled(PortValue x, Pooling pooling) {
  if (pooling == Pooling::max) return max(x);
  return pooling == Pooling::sum ? sum(x) : mean(x);
}

/// All that a learned program can see and do: one node's point of view, on the input graph or on an overlay
/// of virtual nodes. A layer written for one runs unchanged on the others.
class Learner {
 public:
  /// A node of the input graph.
  explicit Learner(Trace& trace);

  /// On an overlay, these are its host's and its real links'.
  NodeValue features() const;
  PortValue edge_features(Hearing hearing = Hearing::neighbours) const;
  bool has_edge_features() const;
  bool is_directed() const;
  /// How many of the leading edge features say, one-hot, which type an edge has.
  size_t edge_types() const;
  /// A further input that the task gives by name.
  NodeValue input(const std::string& name, size_t width) const;

  /// How many neighbours it hears.
  NodeValue degree() const;
  /// The largest degree in the data, which a program may know.
  size_t max_degree() const;
  NodeValue zeros(size_t width) const;
  bool is_training() const;
  /// At each port, its number and that of the edge's other end; -1 on the port to itself. The other end's
  /// takes a round of set-up.
  PortValue port_numbers(Hearing hearing = Hearing::neighbours) const;

  /// Private coins, tossed anew in every pass: a number in [0, 1); and 0 with that probability, else 1.
  NodeValue uniform() const;
  NodeValue stays(float dropping) const;

  /// One round: sends `message` to all neighbours, and gives what each of them sent. Messages that do not
  /// depend on each other share a round.
  PortValue broadcast(NodeValue message, Hearing hearing = Hearing::neighbours) const;
  /// The same node, whose `broadcast` passes what arrives through `receive`.
  using Receive = std::function<PortValue(PortValue, Hearing)>;
  Learner receiving(Receive receive) const;

  /// The overlay in which each node hosts `count` copies of itself.
  Learner lanes(size_t count) const;
  /// Lanes of which each node leaves each with that probability, anew in every pass. A set-up round of
  /// `count` bits tells its neighbours.
  Learner thinned_lanes(size_t count, float dropping) const;
  /// On `count` lanes: theirs side by side at the host, with 0 for those that it has left.
  NodeValue by_lane(NodeValue value, size_t count) const;
  /// On an overlay: a value of the host, at each of its virtual nodes; and theirs, as ports of the host.
  NodeValue from_host(NodeValue value) const;
  PortValue at_host(NodeValue value) const;

  /// A collective: the values of the nodes, or of virtual ones, pooled over their graph.
  GraphValue readout(NodeValue value, Pooling pooling) const;
  /// A collective: the values of both ends of each pair that the task asks about.
  std::pair<GraphValue, GraphValue> pair_ends(NodeValue value) const;

  // For the runtime, to which alone these types are known.
  Learner(Trace& trace, Overlay overlay);
  Trace& trace() const { return *trace_; }
  Domain* rows() const { return rows_; }
  Domain* nodes() const { return nodes_; }
  Channel* neighbours(Hearing hearing = Hearing::neighbours) const;

 private:
  Trace* trace_;
  std::shared_ptr<const Overlay> overlay_;
  Receive receive_;
  Domain* rows_;
  Domain* nodes_;
};

}  // namespace lockstep
