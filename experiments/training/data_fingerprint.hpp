#pragma once

#include <cstdint>

namespace lockstep {

struct Dataset;

/// Collective: a hash of what `fingerprint_of` omits or rounds: edge weights, arc directions, hints, table
/// widths and large categories. It does not depend on the rank count. The two hashes are stored separately
/// because files of version 0.1.0 hold only the first.
std::uint64_t compute_attribute_fingerprint(const Dataset& data);

}  // namespace lockstep
