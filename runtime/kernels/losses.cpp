#include <algorithm>
#include <cmath>

#include "runtime/kernels/kernels.hpp"
#include "runtime/kernels/vector_math.hpp"

namespace lockstep::kernels {
namespace {

using simd::Floats;
using simd::for_vectors;
using simd::load;

Floats first_lanes(Floats values, size_t count) {
  return simd::lane_numbers() < static_cast<uint32_t>(count) ? values : Floats{};
}

float log_sum_exp(const float* logits, size_t width) {
  const float greatest = *std::max_element(logits, logits + width);
  Floats sum{};
  for_vectors(width, [&](size_t at, size_t count) {
    sum += first_lanes(simd::exp(load(logits + at, count) - greatest), count);
  });
  // The vector exponential is finite even at NaN, which must reach the loss.
  const bool any_nan = std::any_of(logits, logits + width, [](float logit) { return std::isnan(logit); });
  return any_nan ? NAN : greatest + std::log(simd::lane_sum(sum));
}

Floats where_known(Floats values, Floats target) {
  constexpr float infinite = std::numeric_limits<float>::infinity();
  return target < infinite ? values : Floats{};
}

Floats column_losses(Loss kind, Floats x, Floats y) {
  if (kind == Loss::absolute_error) return simd::abs(x - y);
  if (kind == Loss::squared_error) return (x - y) * (x - y);
  return (x > 0 ? x : Floats{}) - x * y + simd::log1p(simd::exp(-simd::abs(x)));
}

Floats column_gradients(Loss kind, Floats x, Floats y) {
  if (kind == Loss::absolute_error)
    return (x > y ? simd::splat(1) : Floats{}) - (x < y ? simd::splat(1) : Floats{});
  if (kind == Loss::squared_error) return 2 * (x - y);
  return simd::sigmoid(x) - y;
}

}  // namespace

[[gnu::flatten]] void loss(Loss kind, Tile out, Tile prediction, Tile target) {
  for (size_t row = 0; row < out.rows; ++row) {
    const float* const x = prediction.row(row);
    const float* const y = target.row(row);
    if (kind == Loss::cross_entropy) {
      out.data[row] = std::isnan(*y) ? 0 : log_sum_exp(x, prediction.width) - x[static_cast<size_t>(*y)];
      continue;
    }
    Floats sum{};
    for_vectors(prediction.width, [&](size_t at, size_t count) {
      const Floats wanted = load(y + at, count);
      sum += first_lanes(where_known(column_losses(kind, load(x + at, count), wanted), wanted), count);
    });
    out.data[row] = simd::lane_sum(sum);
  }
}

[[gnu::flatten]] void loss_gradient(Loss kind, Tile out, Tile factor, Tile prediction, Tile target) {
  if (kind == Loss::cross_entropy) std::fill_n(out.data, out.size(), 0.0F);
  for (size_t row = 0; row < out.rows; ++row) {
    const float* const x = prediction.row(row);
    const float* const y = target.row(row);
    const float scale = *factor.row(row);
    float* const to = out.row(row);
    if (kind != Loss::cross_entropy) {
      for_vectors(out.width, [=](size_t at, size_t count) {
        const Floats wanted = load(y + at, count);
        simd::store(to + at, where_known(scale * column_gradients(kind, load(x + at, count), wanted), wanted),
                    count);
      });
    } else if (!std::isnan(*y)) {
      const float normaliser = log_sum_exp(x, out.width);
      for_vectors(out.width, [=](size_t at, size_t count) {
        simd::store(to + at, scale * simd::exp(load(x + at, count) - normaliser), count);
      });
      to[static_cast<size_t>(*y)] -= scale;
    }
  }
}

}  // namespace lockstep::kernels
