// Plain rounds would take quadratic time to become stable on a path. So, as in Hopcroft's algorithm, the
// largest part of a cell that splits keeps its name and stays silent, and a node speaks O(log n) times.
#include "models/isomorphism/refinement.hpp"

#include <tsl/robin_set.h>

namespace lockstep {
namespace {

constexpr uint32_t unseen = UINT32_MAX;
constexpr Colour first_name = random_key(0, "first cell");

Colour next_colour(const ColouredGraph& graph, const Colours& colours, uint32_t node) {
  constexpr Colour own_label = random_key(0, "own colour") | 1;
  Colour sum = own_label * colours[node];
  graph.for_each_arc(node, [&](uint32_t other, Colour label) { sum += label * colours[other]; });
  return colours[node] == removed ? removed : mix(sum);
}

}  // namespace

void Refiner::refine(const ColouredGraph& graph, Colours& colours, Depth depth) {
  heard_.assign(graph.size(), 0);
  for (int64_t round = 0; round < depth.value_or(0); ++round) {
    for (uint32_t node = 0; node < graph.size(); ++node) heard_[node] = next_colour(graph, colours, node);
    colours.swap(heard_);
  }
  if (depth) return;
  place_.assign(graph.size(), unseen);
  cell_of_.assign(graph.size(), unseen);
  for (uint32_t node = 0; node < graph.size(); ++node) {
    if (place_[node] == unseen && colours[node] != removed) stabilise_component(graph, colours, node);
  }
}

/// Components whose nodes are alike have the same cells in the same proportions, and so choose the same
/// names.
void Refiner::stabilise_component(const ColouredGraph& graph, Colours& colours, uint32_t root) {
  order_.clear();
  touched_.clear();
  const auto reach = [&](uint32_t node) {
    if (place_[node] != unseen || colours[node] == removed) return;
    place_[node] = static_cast<uint32_t>(order_.size());
    cell_of_[node] = 0;
    order_.push_back(node);
    touched_.push_back({0, node, next_colour(graph, colours, node)});
  };
  reach(root);
  for (size_t next = 0; next < order_.size();) std::ranges::for_each(graph.neighbours(order_[next++]), reach);

  cells_.assign(1, {0, static_cast<uint32_t>(order_.size()), first_name});
  for (uint64_t round = 0; !touched_.empty(); ++round) {
    std::ranges::sort(touched_, [](const Touch& a, const Touch& b) {
      return a.cell != b.cell ? a.cell < b.cell : a.signal < b.signal;
    });
    renamed_.clear();
    for (size_t begin = 0, end = 0; begin < touched_.size(); begin = end) {
      while (end < touched_.size() && touched_[end].cell == touched_[begin].cell) ++end;
      split(std::span(touched_).subspan(begin, end - begin), round);
    }
    announce(graph, renamed_);
  }

  // Names alone say little. With the first colours and who is next to whom, they describe the component.
  for (const uint32_t node : order_) colours[node] = mix(colours[node] + cells_[cell_of_[node]].colour);
  Colour component = 0;
  for (Cell& cell : cells_) component += cell.colour = next_colour(graph, colours, order_[cell.begin]);
  for (const uint32_t node : order_) colours[node] = mix(component + cells_[cell_of_[node]].colour);
}

/// Lists in `touched_` what the senders' neighbours hear, unless they are alone in their cells.
void Refiner::announce(const ColouredGraph& graph, std::span<const uint32_t> senders) {
  touched_.clear();
  for (const uint32_t sender : senders) {
    graph.for_each_arc(sender, [&, name = cells_[cell_of_[sender]].colour](uint32_t node, Colour label) {
      const uint32_t cell = cell_of_[node];
      if (cell == unseen || cells_[cell].end - cells_[cell].begin == 1) return;
      if (heard_[node] == 0) touched_.push_back({cell, node, 0});
      heard_[node] += label * name;
    });
  }
  for (Touch& touch : touched_) touch.signal = std::exchange(heard_[touch.node], 0);
}

/// `touched` are nodes of one cell, sorted by signal. Its other nodes have the signal 0.
void Refiner::split(std::span<const Touch> touched, uint64_t round) {
  const uint32_t index = touched.front().cell;
  const Cell cell = cells_[index];
  auto place = static_cast<uint32_t>(cell.end - touched.size());
  if (place == cell.begin && touched.front().signal == touched.back().signal) return;
  parts_.assign(place > cell.begin ? 1 : 0, {cell.begin, place, 0});
  for (const Touch& touch : touched) {
    if (parts_.empty() || parts_.back().colour != touch.signal)
      parts_.push_back({place, place, touch.signal});
    std::swap(order_[place], order_[place_[touch.node]]);
    place_[order_[place_[touch.node]]] = place_[touch.node];
    place_[touch.node] = place;
    parts_.back().end = ++place;
  }
  const Cell& largest = *std::ranges::max_element(parts_, {}, [](const Cell& c) { return c.end - c.begin; });
  cells_[index] = {largest.begin, largest.end, cell.colour};
  for (const Cell& part : parts_) {
    if (&part == &largest) continue;
    for (const uint32_t node : std::span(order_).subspan(part.begin, part.end - part.begin)) {
      cell_of_[node] = static_cast<uint32_t>(cells_.size());
      renamed_.push_back(node);
    }
    cells_.push_back({part.begin, part.end, hash_of(cell.colour, round, part.colour)});
  }
}

size_t count_colours(std::span<const Colour> colours) {
  tsl::robin_set<Colour> seen;
  for (const Colour colour : colours) seen.insert(colour);
  return seen.size();
}

}  // namespace lockstep
