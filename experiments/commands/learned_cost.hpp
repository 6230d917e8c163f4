#pragma once

#include "experiments/cli/command.hpp"
#include "runtime/values/trace.hpp"

namespace lockstep {

/// The ledger of one forward pass, and the rounds that it would take under CONGEST.
inline Json cost_fields(const Trace::Cost& cost, const Settings& settings, int64_t nodes) {
  const int64_t bandwidth = settings.integer_or("bandwidth", default_bandwidth(nodes), 1);
  Json fields = ledger_fields(cost.ledger);
  fields.update({{"bandwidth", bandwidth},
                 {"congest_rounds", cost.rounds_at(bandwidth)},
                 {"message_bits_by_round", cost.widest_by_round}});
  if (cost.set_up != Ledger{}) fields["set_up"] = ledger_fields(cost.set_up);
  return fields;
}

}  // namespace lockstep
