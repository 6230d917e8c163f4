#pragma once
// Sums over rows whose result does not depend on how the rows are ordered or split between blocks, threads
// and ranks. Arguments are as for the kernels of the same names in kernels.hpp, but each sum occupies
// `limb_count` consecutive doubles. Each limb takes a fixed range of binary digits and has 20 spare bits for
// carries, so arrays of sums can be added element by element without rounding. That holds for sums below 1e20
// of floats above 1e-18; beyond that they are at least as accurate as sums in double precision.

#include <span>

#include "runtime/kernels/kernels.hpp"

namespace lockstep::kernels::exact {

constexpr size_t limb_count = 4;

/// Adds `term` to the sum whose first limb is at `limbs`.
void add_term(double* limbs, double term);
/// Rounds each sum to one double, in place, and returns the prefix of `limbs` that holds the results.
std::span<double> round_sums(std::span<double> limbs);

void add_columns(double* sums, Tile x);
void add_outer_products(double* matrix, Tile x, Tile y);
void add_moments(double* sums, Tile x, const float* counts);
void add_gradient_moments(double* sums, Tile gradient, Tile x, const float* moments);
void scatter_scaled(double* into, Links links, const float* weights, Tile targets);

/// The exception: one double per sum, like the forward sums over links, since a row has few links.
void scatter(double* into, Links links, Tile per_link);

}  // namespace lockstep::kernels::exact
