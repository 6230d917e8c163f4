#include "runtime/routes/lane_classes.hpp"

#include "partitions/support/errors.hpp"
#include "partitions/support/random.hpp"
#include "partitions/support/threads.hpp"

namespace lockstep {
namespace {

constexpr size_t nodes_per_chunk = 64;

}  // namespace

LaneClasses::LaneClasses(const Share& share, size_t lanes, const Label& label)
    : share_(&share),
      lanes_(lanes),
      class_of_(share.with_ghosts() * lanes),
      examples_(share.owned * lanes),
      first_row_(share.with_ghosts() + 1, 0) {
  parallel_chunks(share.owned, nodes_per_chunk, [&](size_t begin, size_t end, int /*thread*/) {
    std::vector<uint64_t> labels(lanes);
    std::vector<uint32_t> table(std::bit_ceil(4 * lanes));
    for (size_t node = begin; node < end; ++node) {
      label(node, labels);
      classify(node, labels, table);
    }
  });
  share.halo.refresh(class_of_, lanes);
  for (size_t ghost = share.owned; ghost < share.with_ghosts(); ++ghost)
    first_row_[ghost + 1] = 1 + std::ranges::max(std::span(class_of_).subspan(ghost * lanes, lanes));
  std::partial_sum(first_row_.begin(), first_row_.end(), first_row_.begin());
  checked_cast<uint32_t>(first_row_.back(), "the number of virtual nodes on one rank");

  sizes_.assign(first_row_[share.owned], 0);
  parallel_chunks(share.owned, nodes_per_chunk, [&](size_t begin, size_t end, int /*thread*/) {
    // Lane by lane, since most lanes of one node add to the same row and would wait for each other.
    for (size_t first = begin; first < end; first += nodes_per_chunk) {
      for (size_t lane = 0; lane < lanes; ++lane) {
        for (size_t node = first; node < std::min(end, first + nodes_per_chunk); ++node)
          ++sizes_[row_of(node, lane)];
      }
    }
  });
}

/// `table` is a hash table of classes, counted from 1. Leaves their number after the node's `first_row_`.
void LaneClasses::classify(size_t node, std::span<const uint64_t> labels, std::vector<uint32_t>& table) {
  std::ranges::fill(table, 0);
  uint16_t* const examples = &examples_[node * lanes_];
  const int shift = std::countl_zero(table.size() - 1);
  uint32_t classes = 0;
  for (size_t lane = 0; lane < labels.size(); ++lane) {
    // The lane is entered as a new class first, so that a free slot needs no branch that chance decides.
    examples[classes] = static_cast<uint16_t>(lane);
    size_t slot = labels[lane] * 0x9e3779b97f4a7c15ULL >> shift;
    const auto class_at = [&] { return std::min(table[slot] - 1, classes); };
    while (labels[examples[class_at()]] != labels[lane]) slot = (slot + 1) & (table.size() - 1);
    const uint32_t found = class_at();
    class_of_[node * lanes_ + lane] = static_cast<uint16_t>(found);
    table[slot] = found + 1;
    classes += found == classes ? 1 : 0;
  }
  first_row_[node + 1] = classes;
}

LaneClasses LaneClasses::refined() const {
  // A random linear form of the classes, which two different lists of them share once in 2^48 at most.
  return {*share_, lanes_, [this](size_t node, std::span<uint64_t> labels) {
            std::copy_n(&class_of_[node * lanes_], lanes_, labels.begin());
            for_each_port(*share_, node, Direction::in, [&](size_t port, size_t neighbour) {
              const uint64_t factor = hash_of(port - share_->ports.offsets[node]);
              const uint16_t* const classes = &class_of_[neighbour * lanes_];
              for (size_t lane = 0; lane < labels.size(); ++lane) labels[lane] += factor * classes[lane];
            });
          }};
}

Rows LaneClasses::rows() const {
  Rows rows{Array<uint64_t>(sizes_.size()), Array<uint32_t>(sizes_.size())};
  size_t row = 0;
  for_each_row([&](size_t node, size_t lane) {
    rows.keys[row] = share_->ids[node] * lanes_ + lane;
    rows.hosts[row++] = static_cast<uint32_t>(node);
  });
  return rows;
}

Route LaneClasses::route_from(const LaneClasses& other) const {
  Array<uint32_t> sources(sizes_.size());
  size_t row = 0;
  for_each_row([&](size_t node, size_t lane) { sources[row++] = other.row_of(node, lane); });
  return copying(std::move(sources), other.sizes_.size());
}

Route LaneClasses::neighbour_route(const LaneClasses& before, NeighbourChoice choice) const {
  const Share& share = *share_;
  Route route({}, before.sizes_.size(), overlay_halo(share, before.first_row_));
  Array<size_t>& offsets = route.sources.offsets;
  offsets.resize(sizes_.size() + 1);
  for (size_t node = 0; node < share.owned; ++node) {
    size_t links = choice.with_self ? 1 : 0;
    for_each_port(share, node, choice.hears, [&](size_t /*port*/, size_t /*neighbour*/) {
      ++links;
      route.traffic.add_edge(static_cast<int64_t>(lanes_));
    });
    for (size_t row = first_row_[node]; row < first_row_[node + 1]; ++row)
      offsets[row + 1] = offsets[row] + links;
  }
  route.sources.items.resize(offsets.back());
  if (choice.records_ports) route.ports.resize(offsets.back());
  parallel_chunks(share.owned, nodes_per_chunk, [&](size_t begin, size_t end, int /*thread*/) {
    for (size_t node = begin; node < end; ++node) {
      size_t place = 0;
      const auto link = [&](size_t port, size_t sender) {
        for (size_t row = first_row_[node]; const uint16_t lane : examples(node)) {
          const size_t at = offsets[row++] + place;
          route.sources.items[at] = before.row_of(sender, lane);
          if (choice.records_ports) route.ports[at] = port;
        }
        ++place;
      };
      for_each_port(share, node, choice.hears, link);
      if (choice.with_self) link(Route::no_port, node);
    }
  });
  return route;
}

Route LaneClasses::route_by_lane() const {
  Route route({}, sizes_.size());
  route.sources.items.resize(share_->owned * lanes_);
  for (size_t node = 0; node < share_->owned; ++node) {
    for (size_t lane = 0; lane < lanes_; ++lane)
      route.sources.items[node * lanes_ + lane] = row_of(node, lane);
    route.sources.offsets.push_back((node + 1) * lanes_);
  }
  return route;
}

}  // namespace lockstep
