#include "runtime/kernels/skip_gram.hpp"

#include <algorithm>

#include "runtime/kernels/strips.hpp"
#include "runtime/kernels/vector_math.hpp"

namespace lockstep::kernels {
namespace {

using simd::Floats;
using simd::lanes;
using simd::load;
using simd::store;

float dot(const float* a, const float* b, size_t width) {
  Floats sum{};
  simd::for_vectors(width,
                    [&](size_t at, size_t count) { sum += load(a + at, count) * load(b + at, count); });
  return simd::lane_sum(sum);
}

void prefetch(const float* row, size_t width) {
  constexpr size_t floats_per_line = 16;
  for (size_t at = 0; at < width; at += floats_per_line) __builtin_prefetch(row + at, 1);
}

}  // namespace

[[gnu::flatten]] void skip_gram(Tile inputs, Tile contexts, std::span<const uint32_t> examples,
                                size_t negatives, float rate) {
  const size_t width = inputs.width;
  const size_t targets = 1 + negatives;
  const size_t stride = 1 + targets;
  constexpr size_t cached_floats = size_t{1} << 16;
  const bool fetches_ahead = contexts.size() > cached_floats;
  std::array<float, most_negatives + lanes> factors{};
  for (size_t first = 0; first < examples.size(); first += stride) {
    if (const size_t ahead = first + 2 * stride; fetches_ahead && ahead < examples.size()) {
      prefetch(inputs.row(examples[ahead]), width);
      for (const uint32_t row : examples.subspan(ahead + 1, targets)) prefetch(contexts.row(row), width);
    }
    float* const input = inputs.row(examples[first]);
    const uint32_t* const rows = &examples[first + 1];
    for (size_t i = 0; i < targets; ++i) factors[i] = dot(input, contexts.row(rows[i]), width);
    for (size_t at = 0; at < targets; at += lanes)
      store(&factors[at], -rate * simd::sigmoid(load(&factors[at])));
    factors[0] += rate;
    for (size_t i = 1; i < targets; ++i) factors[i] = rows[i] == rows[0] ? 0 : factors[i];

    simd::for_strips(width, [&](auto strip) {
      const auto before = strip.of(input);
      auto after = before;
      for (size_t i = 0; i < targets; ++i) {
        float* const context = contexts.row(rows[i]);
        strip.each([&, factor = factors[i]](size_t v, size_t at, size_t count) {
          const Floats old = load(context + at, count);
          after[v] += factor * old;
          store(context + at, old + factor * before[v], count);
        });
      }
      strip.each([&](size_t v, size_t at, size_t count) { store(input + at, after[v], count); });
    });
  }
}

}  // namespace lockstep::kernels
