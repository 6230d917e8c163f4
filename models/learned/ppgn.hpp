#pragma once

#include "models/learned/model.hpp"
#include "runtime/learned/pairs.hpp"

namespace lockstep {

/// `blocks` blocks of PPGN on the pairs, from the members' states `h` to their new ones.
NodeValue ppgn(const Pairs& pairs, const Layer& layer, NodeValue h, size_t blocks);

}  // namespace lockstep
