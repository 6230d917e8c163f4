#pragma once

#include "runtime/events/delays.hpp"
#include "runtime/reactions/event_history.hpp"

namespace lockstep {

/// What a pass did on one rank.
struct CascadeCounts {
  int64_t messages = 0;
  int64_t most_windows = 0;  // of any one run
  bool stopped_any = false;  // at its budget
  /// For each answer that was sent: the hops before it in the high half, and its sender in the low one.
  Array<uint64_t> answers;
};

/// Collective: plays all of the scene's runs to their ends, on a history that has just begun. `starts` has a
/// number for each node, and `key` keys the delays.
CascadeCounts run_cascade(Pass& pass, const EventRules& rules, const Delays& delays, uint64_t key,
                          const float* starts, EventHistory& history);

}  // namespace lockstep
