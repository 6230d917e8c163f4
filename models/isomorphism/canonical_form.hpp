#pragma once

#include "models/isomorphism/refinement.hpp"

namespace lockstep {

/// A colour for each isomorphism class of coloured graphs. It keeps its buffers between graphs.
class Canoniser {
 public:
  Colour type_of(const ColouredGraph& graph);

 private:
  Colour type_by_search(const ColouredGraph& graph);
  Colour types_of_components(const ColouredGraph& graph);

  Refiner refiner_;
  BallFinder finder_;
  Colours colours_;
};

}  // namespace lockstep
