#pragma once

#include "runtime/operations/operations.hpp"

namespace lockstep::ops {

/// Column by column, the product of two square matrices for each target of `groups`, which has a link for
/// each of their rows. The entries lie row after row, and group after group.
Value pair_product(Channel* groups, Value a, Value b);

}  // namespace lockstep::ops
