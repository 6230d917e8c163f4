#pragma once

#include <optional>

#include "models/isomorphism/coloured_graph.hpp"

namespace lockstep {

/// A number of rounds, or none for "until stable".
using Depth = std::optional<int64_t>;

/// A node of this colour is not there: it sends nothing, and keeps the colour.
constexpr Colour removed = 0;

/// Colour refinement (1-WL). Two nodes, of one graph or of two, end with one colour exactly if they have one
/// after `depth` rounds, or without a depth after every number of rounds. It keeps its buffers between
/// graphs.
class Refiner {
 public:
  void refine(const ColouredGraph& graph, Colours& colours, Depth depth = {});

 private:
  /// The nodes of one colour, which are consecutive in `order_`.
  struct Cell {
    uint32_t begin;
    uint32_t end;
    Colour colour;
  };
  struct Touch {
    uint32_t cell;
    uint32_t node;
    Colour signal;
  };

  void stabilise_component(const ColouredGraph& graph, Colours& colours, uint32_t root);
  void announce(const ColouredGraph& graph, std::span<const uint32_t> senders);
  void split(std::span<const Touch> touched, uint64_t round);

  Colours heard_;
  Array<uint32_t> order_;
  Array<uint32_t> place_;
  Array<uint32_t> cell_of_;
  Array<Cell> cells_;
  Array<Cell> parts_;
  Array<Touch> touched_;
  Array<uint32_t> renamed_;
};

/// How many different colours there are.
size_t count_colours(std::span<const Colour> colours);

}  // namespace lockstep
