#pragma once

#include "models/learned/trial.hpp"
#include "support/helpers.hpp"

namespace lockstep::test {

/// Collective: `check_soundness` passes, undirected and directed.
inline void expect_sound(const ForwardCode& code, size_t features = 3, bool sparse = false) {
  for (const bool directed : {false, true}) {
    const Soundness found =
        check_soundness(world(), code, {directed, features, sparse, directed ? "metis" : "hash"});
    EXPECT_TRUE(found.passes()) << fmt::format(
        "directed {}: outputs differ by {}, gradients by {} at '{}', same ledger {}, finite differences by "
        "{} at '{}'",
        directed, found.output_difference, found.gradient_difference, found.gradient_difference_tensor,
        found.same_ledger, found.gradient_error, found.gradient_error_tensor);
  }
}

}  // namespace lockstep::test
