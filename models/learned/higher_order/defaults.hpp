#pragma once

#include "partitions/support/settings.hpp"

namespace lockstep {

/// Fills up a model's `own` defaults. These models tell graphs apart by small differences, which the lag of
/// batch norm's running statistics would drown, so they measure those again.
inline Settings higher_order_defaults(Settings own = {}) {
  return own.fill_from({{"hidden", "32"},
                        {"norm", "batch"},
                        {"refresh-norms", "yes"},
                        {"head", "mlp"},
                        {"readout", "mean"},
                        {"dropout", "0"}});
}

}  // namespace lockstep
