#pragma once

#include <vector>

#include "runtime/values/trace.hpp"

namespace lockstep {

/// Operations that run together, block by block, so that what passes between them stays in the cache. A stage
/// ends where a value must be complete: before a route, or after a sum over all rows.
struct Stage {
  Domain* root;
  bool whole;  // a single operation of Mode::whole
  std::vector<Operation*> steps = {};
};

struct Staging {
  static constexpr size_t nowhere = ~size_t{0};

  std::vector<Stage> stages;
  /// By operation: the stage that writes it to memory, or `nowhere` if it only ever exists a block at a time.
  std::vector<size_t> stored_by;
};

/// Orders all that `outputs` and `effects` need into few stages, and chooses for each value that a later
/// stage needs whether to store it or to compute it again.
Staging arrange_stages(const Trace& trace, const std::vector<Operation*>& outputs,
                       const std::vector<Operation*>& effects);

}  // namespace lockstep
