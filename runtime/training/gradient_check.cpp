#include "runtime/training/gradient_check.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "partitions/support/random.hpp"
#include "runtime/training/lengths.hpp"

namespace lockstep {
namespace {

/// The error below which a finite-difference check stops refining.
constexpr double target_slope_error = 1e-3;
/// Half-lengths of the intervals, in the order tried. A short interval cannot resolve a small gradient, and a
/// long one can cross a discontinuity where a discrete choice changes.
constexpr std::array interval_radii{2e-2, 2e-3, 0.5, 0.1, 2e-4};

/// Like std::max, but propagates a NaN in either argument.
double propagate_max(double a, double b) { return std::isnan(b) || b > a ? b : a; }

double compute_max_magnitude(std::span<const float> values) {
  double magnitude = 0;
  for (const float value : values) magnitude = propagate_max(magnitude, std::abs(value));
  return magnitude;
}

double compute_max_distance(std::span<const float> actual, std::span<const float> expected) {
  double distance = 0;
  for (size_t i = 0; i < actual.size(); ++i)
    distance = propagate_max(distance, std::abs(double{actual[i]} - expected[i]));
  return distance;
}

/// The loss, and its directional derivative by the backward pass, at one point of a line through the weights.
struct LineSample {
  double loss;
  double slope;
};

/// The relative difference between the secant of the loss over [-radius, radius] and the mean slope there.
/// Unlike a difference quotient for one point, the two also agree across the kinks of ReLUs. The secant's
/// rounding error counts as error, so an interval that is too short to resolve the slope cannot pass.
double compute_slope_error(const std::function<LineSample(double)>& sample_at, double radius,
                           double slope_floor, double loss_resolution) {
  constexpr int max_piece_count = 128;
  const LineSample first = sample_at(-radius);
  const LineSample last = sample_at(radius);
  const double secant = (last.loss - first.loss) / (2 * radius);
  const double secant_resolution = loss_resolution / (2 * radius);
  double slope_sum = (first.slope + last.slope) / 2;
  // The quadrature error follows the slope's magnitude, even where positive and negative slopes cancel.
  double magnitude_sum = (std::abs(first.slope) + std::abs(last.slope)) / 2;
  double previous_slope = 0;
  for (int piece_count = 1;; piece_count *= 2) {
    const double slope = slope_sum / piece_count;
    const double scale = std::max(magnitude_sum / piece_count, std::abs(secant)) + slope_floor;
    const double difference = std::abs(slope - secant);
    const bool converged = difference < std::max(target_slope_error * scale, 2 * secant_resolution);
    // If the mean slope barely moves, more points cannot close the difference.
    const bool stalled = piece_count >= 4 && 20 * std::abs(slope - previous_slope) < difference;
    previous_slope = slope;
    if (converged || stalled || std::isnan(difference) || piece_count == max_piece_count)
      return propagate_max(difference, secant_resolution) / scale;
    for (int piece = 0; piece < piece_count; ++piece) {
      const double sample = sample_at(radius * ((2.0 * piece + 1) / piece_count - 1)).slope;
      slope_sum += sample;
      magnitude_sum += std::abs(sample);
    }
  }
}

std::vector<double> draw_unit_vector(Coins coins, size_t size) {
  std::vector<double> direction(size);
  std::ranges::generate(direction, [&] { return coins.normal(); });
  const double length =
      std::sqrt(std::inner_product(direction.begin(), direction.end(), direction.begin(), 0.0));
  for (double& component : direction) component /= length;
  return direction;
}

}  // namespace

void TensorError::include(double error, const std::string& name) {
  if (!std::isnan(value) && !(error <= value)) *this = {error, name};
}

double relative_difference(const std::vector<float>& actual, const std::vector<float>& expected) {
  if (actual.size() != expected.size()) return NAN;
  return compute_max_distance(actual, expected) / compute_max_magnitude(expected);
}

TensorError compare_gradients(const Weights& weights, std::span<const float> actual,
                              std::span<const float> expected, double noise_floor) {
  const double min_magnitude = noise_floor * compute_max_magnitude(expected);
  TensorError result;
  for (const Weights::Tensor& tensor : weights.tensors()) {
    if (!tensor.trained) continue;
    const auto expected_part = expected.subspan(tensor.offset, tensor.size());
    const double distance = compute_max_distance(actual.subspan(tensor.offset, tensor.size()), expected_part);
    if (distance != 0)
      result.include(distance / std::max(compute_max_magnitude(expected_part), min_magnitude), tensor.name);
  }
  return result;
}

TensorError compare_with_finite_differences(Weights& weights, uint64_t seed,
                                            const std::function<LossAndGradient()>& evaluate) {
  const LossAndGradient center = evaluate();
  const std::vector<float> center_gradient(center.gradient.begin(), center.gradient.end());
  const Array<float> center_weights = weights.values;
  const double loss_resolution = std::numeric_limits<float>::epsilon() * std::abs(center.loss);
  // The smallest slope that the longest interval measures to `target_slope_error`.
  const double resolvable_slope =
      loss_resolution / (2 * std::ranges::max(interval_radii)) / target_slope_error;

  TensorError result;
  for (const Weights::Tensor& tensor : weights.tensors()) {
    if (!tensor.trained) continue;
    const std::vector<double> direction =
        draw_unit_vector({random_key(seed, "direction"), tensor.offset}, tensor.size());
    const auto sample_at = [&](double step) -> LineSample {
      weights.values = center_weights;
      for (size_t i = 0; i < direction.size(); ++i)
        weights.values[tensor.offset + i] += static_cast<float>(step * direction[i]);
      const auto [loss, gradient] = evaluate();
      return {loss, std::inner_product(direction.begin(), direction.end(), &gradient[tensor.offset], 0.0)};
    };
    // The direction can be almost orthogonal to the gradient, so the floor includes a typical slope.
    const double rms_slope =
        std::sqrt(squared_length(std::span(center_gradient).subspan(tensor.offset, tensor.size())) /
                  static_cast<double>(tensor.size()));
    const double slope_floor = rms_slope / 2 + resolvable_slope;
    double error = HUGE_VAL;
    for (const double radius : interval_radii) {
      const double next = compute_slope_error(sample_at, radius, slope_floor, loss_resolution);
      if (!(next >= error)) error = next;
      if (!(error > 2 * target_slope_error)) break;
    }
    result.include(error, tensor.name);
  }
  weights.values = center_weights;
  return result;
}

}  // namespace lockstep
