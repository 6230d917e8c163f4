#pragma once

#include "partitions/graph/share.hpp"

namespace lockstep {

/// A graph to be partitioned, or a coarser image of one, with each rank holding its range of nodes.
struct Level {
  Ranges nodes;
  Share share;
  Array<int64_t> node_weights;  // of owned nodes
  Array<int64_t> edge_weights;  // per port; empty if all are 1
  Array<int64_t> node_counts;   // of the graph's nodes in each owned node; empty if all are 1

  int64_t node_count(size_t node) const { return node_counts.empty() ? 1 : node_counts[node]; }
  int64_t edge_weight(size_t port) const { return edge_weights.empty() ? 1 : edge_weights[port]; }
  /// Collective.
  int64_t total_weight() const {
    return share.comm.sum(std::accumulate(node_weights.begin(), node_weights.end(), int64_t{0}));
  }
};

/// Adds up weights by slot, and forgets them in time proportional to the slots that were used.
class Tally {
 public:
  explicit Tally(size_t slots) : sums_(slots, 0), used_(slots + 1) {}

  /// `weight` is positive.
  void add(uint32_t slot, int64_t weight) {
    used_[count_] = slot;
    count_ += sums_[slot] == 0 ? 1 : 0;
    sums_[slot] += weight;
  }
  /// Adds each of a node's edges, or every `step`-th, to the slot of its far end.
  template <class Slots>
  void add_edges(const Level& level, size_t node, const Slots& slot_of, size_t step = 1) {
    const Ports<LocalId>& ports = level.share.ports;
    const size_t first = ports.offsets[node];
    const size_t count = (ports.degree(node) + step - 1) / step;
    if (found_.size() < count) found_.resize(2 * count);
    // The slots are looked up first, so that those cache misses overlap and do not wait for the sums.
    for (size_t i = 0; i < count; ++i)
      found_[i] = static_cast<uint32_t>(slot_of[ports.neighbours[first + i * step]]);
    for (size_t i = 0; i < count; ++i) __builtin_prefetch(&sums_[found_[i]]);
    for (size_t i = 0; i < count; ++i) add(found_[i], level.edge_weight(first + i * step));
  }
  int64_t operator[](uint32_t slot) const { return sums_[slot]; }

  /// Calls `visit(slot, sum)` for the used slots and empties them.
  template <class Visit>
  void drain(const Visit& visit) {
    for (const uint32_t slot : std::span(used_).first(std::exchange(count_, 0))) {
      visit(slot, std::exchange(sums_[slot], 0));
    }
  }

 private:
  Array<int64_t> sums_;
  Array<uint32_t> used_;
  Array<uint32_t> found_;
  size_t count_ = 0;
};

}  // namespace lockstep
