#include "runtime/kernels/kernels.hpp"
#include "runtime/kernels/strips.hpp"

namespace lockstep::kernels {

using simd::Floats;
using simd::for_strips;
using simd::load;
using simd::store;

// In double precision: in floats, the mean of squares less the squared mean can come out negative.
[[gnu::flatten]] void add_moments(double* sums, Tile x, const float* counts) {
  for_strips(x.width, [=](auto strip) {
    std::array<simd::Wide, strip.vectors> values{};
    std::array<simd::Wide, strip.vectors> squares{};
    for (size_t row = 0; row < x.rows; ++row) {
      const double count = counts != nullptr ? counts[row] : 1;
      strip.each([&](size_t v, size_t at, size_t floats) {
        const simd::Wide value(load(x.row(row) + at, floats));
        simd::Wide all = value;
        all.low *= count;
        all.high *= count;
        values[v] += all;
        squares[v] += all.times(value);
      });
    }
    strip.each([&](size_t v, size_t at, size_t floats) {
      const simd::Wide value = values[v];
      const simd::Wide square = squares[v];
      for (size_t lane = 0; lane < floats; ++lane) {
        sums[at + lane] += value[lane];
        sums[x.width + at + lane] += square[lane];
      }
    });
  });
}

[[gnu::flatten]] void normalise(Tile out, Tile x, const float* moments, const float* scale,
                                const float* shift) {
  for_strips(x.width, [=](auto strip) {
    const auto mean = strip.of(moments);
    const auto offset = strip.of(shift);
    auto factor = strip.of(moments + x.width);
    strip.each([&](size_t v, size_t at, size_t floats) { factor[v] *= load(scale + at, floats); });
    for (size_t row = 0; row < x.rows; ++row) {
      strip.each([&](size_t v, size_t at, size_t floats) {
        store(out.row(row) + at, (load(x.row(row) + at, floats) - mean[v]) * factor[v] + offset[v], floats);
      });
    }
  });
}

[[gnu::flatten]] void add_gradient_moments(double* sums, Tile gradient, Tile x, const float* moments) {
  for_strips(x.width, [=](auto strip) {
    const auto mean = strip.of(moments);
    std::array<Floats, strip.vectors> plain{};
    std::array<Floats, strip.vectors> weighted{};
    for (size_t row = 0; row < x.rows; ++row) {
      strip.each([&](size_t v, size_t at, size_t floats) {
        const Floats value = load(gradient.row(row) + at, floats);
        plain[v] += value;
        weighted[v] += value * (load(x.row(row) + at, floats) - mean[v]);
      });
    }
    strip.each([&](size_t v, size_t at, size_t floats) {
      const Floats sum = plain[v];
      const Floats standardised = weighted[v] * load(moments + x.width + at, floats);
      for (size_t lane = 0; lane < floats; ++lane) {
        sums[at + lane] += sum[lane];
        sums[x.width + at + lane] += standardised[lane];
      }
    });
  });
}

[[gnu::flatten]] void normalise_gradient(Tile out, Tile gradient, Tile x, const float* moments,
                                         const float* scale, const float* means, const float* counts) {
  for_strips(x.width, [=](auto strip) {
    const auto mean = strip.of(moments);
    const auto plain = strip.of(means);
    auto factor = strip.of(moments + x.width);
    auto slope = factor;
    strip.each([&](size_t v, size_t at, size_t floats) {
      factor[v] *= load(scale + at, floats);
      slope[v] *= load(means + x.width + at, floats);
    });
    for (size_t row = 0; row < x.rows; ++row) {
      const float count = counts != nullptr ? counts[row] : 1;
      strip.each([&](size_t v, size_t at, size_t floats) {
        const Floats through_moments = plain[v] + (load(x.row(row) + at, floats) - mean[v]) * slope[v];
        store(out.row(row) + at, factor[v] * (load(gradient.row(row) + at, floats) - count * through_moments),
              floats);
      });
    }
  });
}

}  // namespace lockstep::kernels
