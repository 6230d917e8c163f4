#include <algorithm>
#include <array>
#include <cmath>

#include "runtime/kernels/kernels.hpp"
#include "runtime/kernels/row_levels.hpp"
#include "runtime/kernels/strips.hpp"
#include "runtime/kernels/vector_math.hpp"

namespace lockstep::kernels {
namespace {

using simd::Floats;
using simd::for_vectors;
using simd::lanes;
using simd::load;
using simd::splat;
using simd::store;

template <class Function, class... Inputs>
[[gnu::flatten]] void map_values(Tile out, Function function, const Inputs*... inputs) {
  for_vectors(out.size(), [=](size_t at, size_t count) {
    store(out.data + at, function(load(inputs + at, count)...), count);
  });
}

/// For rows shorter than a vector. Row by row, each load would wait for the overlapping store before it, so
/// `b` is spread to the shape of `a`, a stretch at a time.
template <class Function>
[[gnu::flatten]] void combine_narrow(Tile out, Tile a, Tile b, Function function) {
  constexpr size_t stretch = 64;
  std::array<float, (stretch + 1) * lanes> spread;  // NOLINT(*-member-init): written before it is read
  const size_t run = out.width / b.width;
  for (size_t first = 0; first < out.rows; first += stretch) {
    const size_t rows = std::min(stretch, out.rows - first);
    float* to = spread.data();
    for (size_t row = first; row < first + rows && (first == 0 || b.stride != 0); ++row) {
      for (size_t group = 0; group < b.width; ++group, to += run) store(to, splat(b.row(row)[group]));
    }
    map_values({out.row(first), rows, out.width}, function, a.row(first), spread.data());
  }
}

template <class Function>
[[gnu::flatten]] void combine_with(Tile out, Tile a, Tile b, Function function) {
  if (b.stride == out.width) return map_values(out, function, a.data, b.data);
  if (b.stride == 0 && b.width == 1) {
    return map_values(
        out, [=, constant = splat(*b.data)](Floats x) { return function(x, constant); }, a.data);
  }
  if (out.width < lanes) return combine_narrow(out, a, b, function);
  if (b.width == out.width) {
    return simd::for_strips(out.width, [=](auto strip) {
      const auto shared = strip.of(b.data);
      for (size_t row = 0; row < out.rows; ++row) {
        strip.each([&](size_t v, size_t at, size_t count) {
          store(out.row(row) + at, function(load(a.row(row) + at, count), shared[v]), count);
        });
      }
    });
  }
  const size_t run = out.width / b.width;
  for (size_t row = 0; row < out.rows; ++row) {
    float* const to = out.row(row);
    const float* const first = a.row(row);
    const float* const second = b.row(row);
    for (size_t group = 0; group < b.width; ++group) {
      for_vectors(run, [=, start = group * run, value = splat(second[group])](size_t at, size_t count) {
        store(to + start + at, function(load(first + start + at, count), value), count);
      });
    }
  }
}

using Signs [[gnu::may_alias]] = std::uint16_t;

}  // namespace

[[gnu::flatten]] void copy(Tile out, Tile x) {
  for (size_t row = 0; row < out.rows; ++row) {
    for_vectors(out.width, [to = out.row(row), from = x.row(row)](size_t at, size_t count) {
      store(to + at, load(from + at, count), count);
    });
  }
}

void apply(Unary unary, Tile out, Tile x) {
  const auto map = [&](auto function) { map_values(out, function, x.data); };
  const float a = unary.a;
  const float b = unary.b;
  switch (unary.function) {
    case Function::affine:
      return map([=](Floats v) { return a * v + b; });
    case Function::leaky_relu:
      return map([=](Floats v) { return v > 0 ? v : a * v + 0.0F; });  // + 0 makes -0 into 0
    case Function::elu:
      return map([](Floats v) { return v > 0 ? v : simd::exp(v) - 1; });
    case Function::sigmoid:
      return map([](Floats v) { return simd::sigmoid(v); });
    case Function::tanh:
      return map([](Floats v) { return simd::tanh(v); });
    case Function::exp:
      return map([](Floats v) { return simd::exp(v); });
    case Function::log:
      return map([](Floats v) { return simd::log(v); });
    case Function::sqrt:
      return map([](Floats v) { return simd::sqrt(v); });
    case Function::rsqrt:
      return map([](Floats v) { return 1 / simd::sqrt(v); });
    case Function::reciprocal:
      return map([](Floats v) { return 1 / v; });
  }
}

void apply_derivative(Unary unary, Tile out, Tile gradient, Tile y) {
  const auto times = [&](auto derivative) {
    map_values(out, [=](Floats g, Floats v) { return g * derivative(v); }, gradient.data, y.data);
  };
  const Floats a = splat(unary.a);
  const Floats one = splat(1);
  switch (unary.function) {
    case Function::affine:
      return times([=](Floats /*v*/) { return a; });
    case Function::leaky_relu:
      return times([=](Floats v) { return v > 0 ? one : a; });
    case Function::elu:
      return times([=](Floats v) { return v > 0 ? one : v + 1; });
    case Function::sigmoid:
      return times([](Floats v) { return v * (1 - v); });
    case Function::tanh:
      return times([](Floats v) { return 1 - v * v; });
    case Function::exp:
      return times([](Floats v) { return v; });
    case Function::log:
      return times([](Floats v) { return simd::exp(-v); });
    case Function::sqrt:
      return times([](Floats v) { return 0.5F / v; });
    case Function::rsqrt:
      return times([](Floats v) { return -0.5F * v * v * v; });
    case Function::reciprocal:
      return times([](Floats v) { return -v * v; });
  }
}

size_t sign_width(size_t width) { return (width + 2 * lanes - 1) / (2 * lanes); }

[[gnu::flatten]] void record_signs(Tile signs, Tile x) {
  simd::for_strips(x.width, [=](auto strip) {
    for (size_t row = 0; row < x.rows; ++row) {
      auto* const bits = reinterpret_cast<Signs*>(signs.row(row)) + strip.first / lanes;
      strip.each([&](size_t v, size_t at, size_t count) {
        bits[v] = simd::positive_lanes(load(x.row(row) + at, count));
      });
    }
  });
}

[[gnu::flatten]] void keep_positive(Tile out, Tile gradient, Tile signs) {
  simd::for_strips(out.width, [=](auto strip) {
    for (size_t row = 0; row < out.rows; ++row) {
      const auto* const bits = reinterpret_cast<const Signs*>(signs.row(row)) + strip.first / lanes;
      strip.each([&](size_t v, size_t at, size_t count) {
        store(out.row(row) + at, simd::keep_lanes(load(gradient.row(row) + at, count), bits[v]), count);
      });
    }
  });
}

void combine(Binary binary, Tile out, Tile a, Tile b) {
  switch (binary) {
    case Binary::add:
      return combine_with(out, a, b, [](Floats x, Floats y) { return x + y; });
    case Binary::multiply:
      return combine_with(out, a, b, [](Floats x, Floats y) { return x * y; });
    case Binary::equal:
      return combine_with(out, a, b, [](Floats x, Floats y) { return x == y ? splat(1) : Floats{}; });
    case Binary::second:
      return combine_with(out, out, b, [](Floats /*x*/, Floats y) { return y; });
  }
}

[[gnu::flatten]] void sum_groups(Tile out, Tile x) {
  const size_t run = x.width / out.width;
  for (size_t group = 0; group < out.size(); ++group) {
    Floats sum{};
    for_vectors(
        run, [&sum, from = x.data + group * run](size_t at, size_t count) { sum += load(from + at, count); });
    out.data[group] = simd::lane_sum(sum);
  }
}

[[gnu::flatten]] void add_columns(double* sums, Tile x) {
  for_vectors(x.width, [=](size_t at, size_t count) {
    Floats even{};
    Floats odd{};
    size_t row = 0;
    for (; row + 1 < x.rows; row += 2) {
      even += load(x.row(row) + at, count);
      odd += load(x.row(row + 1) + at, count);
    }
    if (row < x.rows) even += load(x.row(row) + at, count);
    even += odd;
    for (size_t lane = 0; lane < count; ++lane) sums[at + lane] += even[lane];
  });
}

void quantise(Tile out, Tile x, int bits) {
  for (size_t row = 0; row < x.rows; ++row) {
    const RowLevels levels(RowLevels::range_of({x.row(row), x.width}), bits);
    std::transform(x.row(row), x.row(row) + x.width, out.row(row),
                   [levels](float value) { return levels.value_at(levels.level_of(value)); });
  }
}

}  // namespace lockstep::kernels
