#pragma once

#include "partitions/support/random.hpp"

namespace lockstep {

/// A row's coin in [0, 1), by the pass and the place in the code. A lane's key is hash_of(its node, it).
inline float private_coin(uint64_t pass, uint64_t site, uint64_t row) {
  return static_cast<float>(mix(hash_of(pass, site) + row) >> 40) * 0x1p-24F;
}

}  // namespace lockstep
