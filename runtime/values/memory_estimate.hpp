#pragma once

#include "runtime/values/storage.hpp"

namespace lockstep {

/// The memory that a plan takes on a scene, worked out before any of its rows or routes is made.
class MemoryEstimate {
 public:
  explicit MemoryEstimate(const std::vector<PlacedStage>& stages);

  /// Collective: refuses a scene that cannot fit, with the estimate and the domain that has most rows.
  /// Returns this rank's bytes.
  double require_fit(Trace& trace, Scene& scene);
  /// Whether any rows but the nodes' count.
  bool covers_overlays() const;

 private:
  /// A value is stored or given up.
  struct Change {
    size_t place;  // of its domain
    double bytes_per_row;
  };

  std::vector<const Domain*> domains_;
  std::vector<Change> changes_;  // in the order of the pass, after what lasts: keys, routes and inputs
};

}  // namespace lockstep
