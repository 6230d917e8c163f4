#pragma once
// Comparisons of outputs and gradients. Each tensor is measured against its own magnitude, so that a large
// gradient cannot hide an error in a small one. A NaN in any input makes the result NaN, which fails every
// comparison with a tolerance.

#include <functional>
#include <span>
#include <string>
#include <vector>

#include "runtime/values/weights.hpp"

namespace lockstep {

/// The largest relative error among a model's tensors.
struct TensorError {
  double value = 0;
  std::string tensor_name = {};

  /// Keeps the larger of `value` and `error`. NaN counts as the largest.
  void include(double error, const std::string& name);
};

/// max |actual - expected| / max |expected|. NaN if the sizes differ or all values are 0.
double relative_difference(const std::vector<float>& actual, const std::vector<float>& expected);

/// The relative difference of each trained tensor's gradient, in arrays laid out like `weights`. A tensor's
/// magnitude is taken to be at least `noise_floor` times the largest expected value of all tensors.
TensorError compare_gradients(const Weights& weights, std::span<const float> actual,
                              std::span<const float> expected, double noise_floor);

struct LossAndGradient {
  double loss;
  std::span<const float> gradient;  // valid until the next evaluation
};

/// Compares the gradient that `evaluate` returns at the current `weights` with finite differences of its
/// loss, along a seeded direction in each trained tensor. Restores `weights` afterwards.
TensorError compare_with_finite_differences(Weights& weights, uint64_t seed,
                                            const std::function<LossAndGradient()>& evaluate);

}  // namespace lockstep
