#pragma once

#include "runtime/values/trace.hpp"

namespace lockstep {

/// An operation whose traffic is known only once it has run. Its rounds follow those of the trace's routes.
class Metered : public Operation {
 public:
  using Operation::Operation;
  /// Collective: what its last run cost.
  virtual Trace::Cost cost(Scene& scene) = 0;
};

}  // namespace lockstep
