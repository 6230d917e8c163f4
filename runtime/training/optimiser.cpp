#include "runtime/training/optimiser.hpp"

#include <cmath>
#include <numbers>
#include <numeric>

#include "partitions/support/threads.hpp"
#include "runtime/kernels/kernels.hpp"

namespace lockstep {

void Optimiser::decay(Weights& weights, Array<float>& gradient, float rate) const {
  const float strength = options_.weight_decay;
  for (const Weights::Tensor& tensor : weights.tensors()) {
    if (!tensor.trained || !tensor.name.starts_with(options_.decayed)) continue;
    float* const values = weights.values.data() + tensor.offset;
    float* const changed = options_.method == Method::adamw ? values : gradient.data() + tensor.offset;
    const float factor = options_.method == Method::adamw ? -rate * strength : strength;
    std::transform(values, values + tensor.size(), changed, changed,
                   [factor](float value, float before) { return before + factor * value; });
  }
}

void Optimiser::step(Weights& weights, Array<float>& gradient, double rate) {
  if (options_.clip > 0) {
    const double norm =
        std::sqrt(std::inner_product(gradient.begin(), gradient.end(), gradient.begin(), 0.0));
    const auto factor = static_cast<float>(std::min(1.0, options_.clip / (norm + 1e-6)));
    for (float& value : gradient) value *= factor;
  }
  if (options_.weight_decay > 0) decay(weights, gradient, static_cast<float>(rate));
  ++steps;
  if (options_.method == Method::sgd) {
    for (size_t i = 0; i < gradient.size(); ++i) {
      first[i] = options_.momentum * first[i] + gradient[i];
      weights.values[i] -= static_cast<float>(rate) * first[i];
    }
    return;
  }
  constexpr double first_decay = 0.9;
  constexpr double second_decay = 0.999;
  const kernels::AdamStep adam{static_cast<float>(rate / (1 - std::pow(first_decay, steps))), first_decay,
                               second_decay, static_cast<float>(1 / (1 - std::pow(second_decay, steps))),
                               1e-8F};
  parallel_chunks(gradient.size(), size_t{1} << 16, [&](size_t begin, size_t end, int /*thread*/) {
    kernels::adam(adam, weights.values.data() + begin, gradient.data() + begin, first.data() + begin,
                  second.data() + begin, end - begin);
  });
}

double RateSchedule::at(int64_t epoch) const {
  if (epoch < warmup) return rate * static_cast<double>(epoch + 1) / static_cast<double>(warmup + 1);
  if (shape == Shape::step)
    return std::ldexp(rate, -static_cast<int>(std::min<int64_t>(epoch / halve_every, 1000)));
  if (shape == Shape::constant) return rate;
  const double progress = static_cast<double>(epoch - warmup) / static_cast<double>(epochs - warmup);
  return rate * (1 + std::cos(std::numbers::pi * progress)) / 2;
}

}  // namespace lockstep
