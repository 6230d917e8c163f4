#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <vector>

namespace lockstep {

/// One whole undirected graph in one rank's memory, such as a member of a collection. A node's ports are in
/// the order in which its edges were added.
class SmallGraph {
 public:
  explicit SmallGraph(size_t nodes = 0) : neighbours_(nodes) {}

  uint32_t size() const { return static_cast<uint32_t>(neighbours_.size()); }
  size_t edge_count() const { return edges_; }
  std::span<const uint32_t> neighbours(uint32_t node) const { return neighbours_[node]; }
  size_t degree(uint32_t node) const { return neighbours_[node].size(); }
  bool adjacent(uint32_t u, uint32_t v) const { return std::ranges::count(neighbours_[u], v) > 0; }

  /// The edge must be new, and no loop.
  void link(uint32_t u, uint32_t v) {
    neighbours_[u].push_back(v);
    neighbours_[v].push_back(u);
    ++edges_;
  }
  void unlink_all() {
    for (std::vector<uint32_t>& list : neighbours_) list.clear();
    edges_ = 0;
  }
  /// Calls `visit(u, v)` with u < v.
  template <class Visit>
  void for_each_edge(const Visit& visit) const {
    for (uint32_t u = 0; u < size(); ++u) {
      for (const uint32_t v : neighbours_[u]) {
        if (u < v) visit(u, v);
      }
    }
  }

 private:
  std::vector<std::vector<uint32_t>> neighbours_;
  size_t edges_ = 0;
};

/// Breadth-first searches that cost as much as they reach.
class BallFinder {
 public:
  static constexpr uint32_t outside = UINT32_MAX;

  /// The nodes within `radius` hops of `root`, nearest first. They last until the next search.
  template <class WholeGraph>
  std::span<const uint32_t> find(const WholeGraph& graph, uint32_t root, uint32_t radius = outside) {
    for (const uint32_t node : ball_) places_[node] = outside;
    places_.resize(std::max<size_t>(places_.size(), graph.size()), outside);
    ball_.assign(1, root);
    hops_.assign(1, 0);
    places_[root] = 0;
    for (size_t next = 0; next < ball_.size() && hops_[next] < radius; ++next) {
      for (const uint32_t neighbour : graph.neighbours(ball_[next])) {
        if (places_[neighbour] != outside) continue;
        places_[neighbour] = static_cast<uint32_t>(ball_.size());
        ball_.push_back(neighbour);
        hops_.push_back(hops_[next] + 1);
      }
    }
    return ball_;
  }
  /// A node's place in the last ball, or `outside`.
  uint32_t place_of(uint32_t node) const { return places_[node]; }
  /// The distances from the root, by place.
  std::span<const uint32_t> hops() const { return hops_; }

 private:
  std::vector<uint32_t> ball_;
  std::vector<uint32_t> hops_;
  std::vector<uint32_t> places_;
};

}  // namespace lockstep
