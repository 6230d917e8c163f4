#pragma once

#include <utility>
#include <vector>

#include "runtime/rounds/wiring.hpp"

namespace lockstep {

/// The ports of a node on which a message may lie, ascending.
struct PortList {
  size_t count = 0;
  const uint32_t* listed = nullptr;  // if null, the ports below `count`

  size_t operator[](size_t i) const { return listed == nullptr ? i : listed[i]; }
};

/// Notes where the messages for hubs lie, so that a hub with little mail need not look at all its ports.
class Arrivals {
 public:
  explicit Arrivals(const Wiring& wiring) : wiring_(wiring), offsets_(wiring.share->ports.offsets.data()) {}

  /// Tells whether all messages of the coming turns will pass `note`, if it is on.
  void expect(bool all_noted);
  bool has_hubs() const { return std::cmp_greater_equal(wiring_.share->facts.max_degree, least_degree); }
  bool is_on() const { return on_; }

  /// One thread at a time for each node.
  void note(LocalId node, LocalId slot) {
    const std::span<uint32_t> page = page_of(node);
    if (page.empty() || page[0] == page.size()) return;
    const uint32_t count = ++page[0];
    if (count < page.size()) page[count] = slot;
  }
  /// Includes the ports of all that was noted since the node's last turn. It may point into `room`.
  PortList take(LocalId node, std::vector<uint32_t>& room);

  /// Looking at fewer ports than this is as quick as noting.
  static constexpr size_t least_degree = 64;

 private:
  /// A hub with a message on one of so many ports may as well look at them all.
  static constexpr size_t ports_per_cell = 16;

  /// A count, and that many slots unless they did not fit. Empty if the node is no hub.
  std::span<uint32_t> page_of(LocalId node) {
    const size_t degree = offsets_[node + size_t{1}] - offsets_[node];
    return {cells_.data() + offsets_[node] / ports_per_cell,
            degree < least_degree ? 0 : degree / ports_per_cell};
  }
  void list_ports(LocalId node, LocalId slot, std::vector<uint32_t>& ports) const;

  const Wiring& wiring_;
  const size_t* offsets_;
  Array<uint32_t> cells_;
  int64_t chances_ = 0;
  bool on_ = false;
};

}  // namespace lockstep
