#pragma once
// What Lanczos's method gives with one number per edge and round. All functions are collective.

#include "models/structure/laplacian.hpp"

namespace lockstep {

struct Solved {
  double value = 0;
  double residual = 0;
  bool converged = true;
  Ledger ledger = {};
};

/// The second least eigenvalue: 0 if the graph is disconnected or has under two nodes. An eigenvalue lies
/// within `residual` of the value, and one that has not converged is an upper bound.
Solved spectral_gap(const SpectralGraph& graph, const SolverOptions& options = {});

/// The resistance between two nodes when each edge has 1 ohm: infinite between components. A value that has
/// not converged is a lower bound.
Solved effective_resistance(const SpectralGraph& graph, GlobalId first, GlobalId second,
                            const SolverOptions& options = {});
/// For two different nodes of one component. It stops as soon as the value is known to exceed `enough`.
Solved resistance_within_component(const Share& share, GlobalId first, GlobalId second,
                                   const SolverOptions& options, double enough = HUGE_VAL);

}  // namespace lockstep
