#pragma once

#include "runtime/routes/overlay_routes.hpp"

namespace lockstep {

/// Each node's lanes, sorted into classes of those that are sure to hold equal values. A class is one row.
class LaneClasses {
 public:
  static constexpr size_t most_lanes = 1 << 16;

  /// Collective. `label(node, labels)` labels an owned node's lanes; equal labels share a class.
  using Label = std::function<void(size_t node, std::span<uint64_t> labels)>;
  LaneClasses(const Share& share, size_t lanes, const Label& label);

  /// Collective: the classes after one more round, whose lanes agreed at the node and at all that it hears.
  LaneClasses refined() const;

  Rows rows() const;
  /// By row, how many lanes it stands for.
  const Array<float>& sizes() const { return sizes_; }
  /// Calls `visit(node, lane)` for each row in order, with one of its lanes.
  template <class Visit>
  void for_each_row(const Visit& visit) const {
    for (size_t node = 0; node < share_->owned; ++node) {
      for (const uint16_t lane : examples(node)) visit(node, lane);
    }
  }

  /// To each row, from the one of `other` that holds one of its lanes at the same node.
  Route route_from(const LaneClasses& other) const;
  /// To each row, from the neighbours' rows of `before`. Its traffic is that of all lanes.
  Route neighbour_route(const LaneClasses& before, NeighbourChoice choice) const;
  /// To each node, with a link for each of its lanes.
  Route route_by_lane() const;

 private:
  void classify(size_t node, std::span<const uint64_t> labels, std::vector<uint32_t>& table);
  uint32_t row_of(size_t node, size_t lane) const {
    return static_cast<uint32_t>(first_row_[node] + class_of_[node * lanes_ + lane]);
  }
  std::span<const uint16_t> examples(size_t node) const {
    return {&examples_[node * lanes_], first_row_[node + 1] - first_row_[node]};
  }

  const Share* share_;
  size_t lanes_;
  Array<uint16_t> class_of_;  // by node and lane, for ghosts too
  Array<uint16_t> examples_;  // by owned node and class, with room for `lanes_` classes
  Array<size_t> first_row_;   // by node, for ghosts too
  Array<float> sizes_;
};

}  // namespace lockstep
