#pragma once

#include <span>

#include "runtime/kernels/kernels.hpp"

namespace lockstep::kernels {

constexpr size_t most_negatives = 64;

/// Steps of SGD with negative sampling, one after another. An example is 2 + `negatives` indices: a row of
/// `inputs`, the row of `contexts` that it should predict, and rows there that it should not.
void skip_gram(Tile inputs, Tile contexts, std::span<const uint32_t> examples, size_t negatives, float rate);

}  // namespace lockstep::kernels
