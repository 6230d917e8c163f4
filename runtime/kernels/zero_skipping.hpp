#pragma once
// Products whose factor `x` is mostly 0, as after ReLU and dropout. They take its other numbers one by one,
// each against a whole row of the other factor, whose width must be a multiple of `skipping_step`.

#include "runtime/kernels/kernels.hpp"

namespace lockstep::kernels {

constexpr size_t skipping_step = 128;

/// Whether these beat the dense products, if that share of `x` is not 0 and the other factor is so wide.
bool skipping_pays(float density, size_t width);

/// As `multiply` and `add_outer_products`.
void multiply_skipping(Tile out, Tile x, const float* matrix);
void add_outer_products_skipping(float* matrix, Tile x, Tile y);
/// out = y * transpose(matrix) where x is not 0, and 0 elsewhere.
void multiply_where(Tile out, Tile x, Tile y, const float* matrix);

}  // namespace lockstep::kernels
