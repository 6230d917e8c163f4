#pragma once

#include "runtime/kernels/kernels.hpp"

namespace lockstep::kernels {

/// A square matrix whose entries are rows of floats. The steps are in floats.
struct PairMatrix {
  const float* entries;
  size_t row_step;
  size_t column_step;

  const float* at(size_t row, size_t column) const { return entries + row * row_step + column * column_step; }
  PairMatrix from(size_t row, size_t column) const { return {at(row, column), row_step, column_step}; }
};

/// Some whole rows of a b, which has `size` entries in each; `a` starts at the first of them. Each column of
/// `out` is a product of its own.
void pair_product(Tile out, size_t size, PairMatrix a, PairMatrix b, Summation summation);

}  // namespace lockstep::kernels
