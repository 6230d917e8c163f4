#pragma once
// Kernels that choose rather than compute. As in kernels.hpp, a narrower side serves runs of columns.

#include <algorithm>
#include <span>

#include "runtime/kernels/kernels.hpp"

namespace lockstep::kernels {

/// The first column that holds the row's greatest value.
inline size_t argmax(std::span<const float> row) { return std::ranges::max_element(row) - row.begin(); }

/// `a` where the condition is positive, else `b`.
void select(Tile out, Tile condition, Tile a, Tile b);
/// 1 where x > 0, else 0.
void positive(Tile out, Tile x);
/// 1 in each row's `argmax`, else 0.
void one_hot_max(Tile out, Tile x);

}  // namespace lockstep::kernels
