#pragma once

#include <optional>

#include "runtime/rounds/run.hpp"

namespace lockstep {

/// One node's failure, before the ranks have agreed which to report.
struct Mishap {
  int64_t acted_in;
  NodeFailure failure;

  /// Called while an exception is being handled.
  static Mishap of_current_exception(int64_t round, GlobalId node);
};

/// The earlier of the two, and within a round the one at the lower id.
void keep_first(std::optional<Mishap>& first, const Mishap& other);

/// Collective; at least one rank has a mishap.
NodeFailure first_of_all_ranks(const Communicator& comm, const std::optional<Mishap>& own);

}  // namespace lockstep
