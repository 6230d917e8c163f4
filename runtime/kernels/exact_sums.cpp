#include "runtime/kernels/exact_sums.hpp"

#include <array>
#include <numeric>
#include <vector>

#include "runtime/kernels/simd.hpp"
#include "runtime/kernels/tally.hpp"

namespace lockstep::kernels::exact {
namespace {

/// Knuth's TwoSum: sum += term, and error += what that addition rounded away.
void add_compensated(simd::Doubles& sum, simd::Doubles& error, simd::Doubles term) {
  const simd::Doubles total = sum + term;
  const simd::Doubles added = total - sum;
  error += (sum - (total - added)) + (term - added);
  sum = total;
}

/// sums += the column sums of `row_count` rows, of which `get_terms(row, column, count)` returns one vector.
template <class GetTerms>
[[gnu::flatten]] void add_column_sums(double* sums, size_t row_count, size_t width,
                                      const GetTerms& get_terms) {
  for (size_t column = 0; column < width; column += simd::lanes) {
    const size_t count = std::min(simd::lanes, width - column);
    simd::Wide sum;
    simd::Wide error;
    for (size_t row = 0; row < row_count; ++row) {
      const simd::Wide terms(get_terms(row, column, count));
      add_compensated(sum.low, error.low, terms.low);
      add_compensated(sum.high, error.high, terms.high);
    }
    const std::array parts{sum, error};
    for (size_t lane = 0; lane < count; ++lane) {
      for (const simd::Wide& part : parts) add_term(sums + (column + lane) * limb_count, part[lane]);
    }
  }
}

}  // namespace

void add_term(double* limbs, double term) {
  // Adding and subtracting one of these rounds to a multiple of 2^15, 2^-17 or 2^-49.
  constexpr std::array<double, limb_count - 1> rounding_offsets{0x1.8p67, 0x1.8p35, 0x1.8p3};
  if (term == 0) return;
  for (const double offset : rounding_offsets) {
    const double digits = (term + offset) - offset;
    *limbs++ += digits;
    term -= digits;
  }
  *limbs += term;
}

std::span<double> round_sums(std::span<double> limbs) {
  const std::span<double> sums = limbs.first(limbs.size() / limb_count);
  for (size_t index = 0; index < sums.size(); ++index) {
    const std::span<double> sum = limbs.subspan(index * limb_count, limb_count);
    sums[index] = std::accumulate(sum.begin(), sum.end(), 0.0);
  }
  return sums;
}

void add_columns(double* sums, Tile x) {
  add_column_sums(sums, x.rows, x.width, [x](size_t row, size_t column, size_t count) {
    return simd::load(x.row(row) + column, count);
  });
}

void add_outer_products(double* matrix, Tile x, Tile y) {
  tally.multiply_adds += x.size() * y.width;
  std::vector<float> factors(x.rows);
  std::vector<const float*> y_rows(x.rows);
  for (size_t x_column = 0; x_column < x.width; ++x_column) {
    size_t nonzero_count = 0;
    for (size_t row = 0; row < x.rows; ++row) {
      const float factor = x.row(row)[x_column];
      factors[nonzero_count] = factor;
      y_rows[nonzero_count] = y.row(row);
      nonzero_count += factor != 0 ? 1 : 0;
    }
    add_column_sums(matrix + x_column * y.width * limb_count, nonzero_count, y.width,
                    [&](size_t index, size_t column, size_t count) {
                      return factors[index] * simd::load(y_rows[index] + column, count);
                    });
  }
}

void add_moments(double* sums, Tile x, const float* counts) {
  for (const bool is_square : {false, true}) {
    add_column_sums(sums + (is_square ? x.width * limb_count : 0), x.rows, x.width,
                    [=](size_t row, size_t column, size_t count) {
                      const simd::Wide value(simd::load(x.row(row) + column, count));
                      const simd::Wide weighted =
                          value.times(simd::Wide(simd::splat(counts != nullptr ? counts[row] : 1)));
                      return is_square ? weighted.times(value) : weighted;
                    });
  }
}

void add_gradient_moments(double* sums, Tile gradient, Tile x, const float* moments) {
  exact::add_columns(sums, gradient);
  add_column_sums(sums + x.width * limb_count, x.rows, x.width, [=](size_t row, size_t column, size_t count) {
    const simd::Floats centred = simd::load(x.row(row) + column, count) - simd::load(moments + column, count);
    return simd::load(gradient.row(row) + column, count) *
           (centred * simd::load(moments + x.width + column, count));
  });
}

void scatter_scaled(double* into, Links links, const float* weights, Tile targets) {
  const size_t first_link = links.offsets[0];
  tally.link_floats += (links.offsets[targets.rows] - first_link) * targets.width;
  for (size_t row = 0; row < targets.rows; ++row) {
    for (size_t link = links.offsets[row]; link < links.offsets[row + 1]; ++link) {
      double* const sums = into + links.sources[link] * targets.width * limb_count;
      for (size_t column = 0; column < targets.width; ++column)
        add_term(sums + column * limb_count, weights[link - first_link] * targets.row(row)[column]);
    }
  }
}

void scatter(double* into, Links links, Tile per_link) {
  tally.link_floats += per_link.size();
  const uint32_t* const sources = links.sources + links.offsets[0];
  for (size_t link = 0; link < per_link.rows; ++link) {
    double* const sums = into + sources[link] * per_link.width;
    for (size_t column = 0; column < per_link.width; ++column) sums[column] += per_link.row(link)[column];
  }
}

}  // namespace lockstep::kernels::exact
