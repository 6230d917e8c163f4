// Each multiply-add needs a load of its own, so the other factor is taken a panel at a time, which fits the
// level-1 cache. A word has a bit for each of the panel's rows.
#include "runtime/kernels/zero_skipping.hpp"

#include <algorithm>
#include <bit>

#include "runtime/kernels/strips.hpp"
#include "runtime/kernels/tally.hpp"

namespace lockstep::kernels {
namespace {

using simd::Floats;
using simd::lanes;
using simd::load;
using simd::store;

constexpr size_t panel_rows = 32;
constexpr size_t rows_at_once = 96;

template <class Strip>
class Panel {
 public:
  static constexpr size_t width = Strip::vectors * lanes;

  Panel(Strip strip, const float* rows, size_t count, size_t stride) : strip_(strip) {
    for (size_t row = 0; row < count; ++row) rows_[row] = strip.of(rows + row * stride);
  }

  /// to = or += the sum over the set bits i of factors[i * step] * row i
  void combine(float* to, bool adds, uint32_t bits, const float* factors, size_t step) const {
    Row sums = adds ? strip_.of(to) : Row{};
    for (; bits != 0; bits &= bits - 1) {
      const size_t i = std::countr_zero(bits);
      strip_.each([&, factor = simd::splat(factors[i * step])](size_t v, size_t /*at*/, size_t /*count*/) {
        sums[v] = simd::multiply_add(factor, rows_[i][v], sums[v]);
      });
    }
    strip_.each([&](size_t v, size_t at, size_t /*count*/) { store(to + at, sums[v]); });
  }

  /// to[i] += y . row i, for the set bits i
  void add_dots(float* to, uint32_t bits, const float* y) const {
    const Row values = strip_.of(y);
    for (; bits != 0; bits &= bits - 1) {
      const size_t i = std::countr_zero(bits);
      std::array<Floats, 2> sums{};
      strip_.each([&](size_t v, size_t /*at*/, size_t /*count*/) {
        sums[v % 2] = simd::multiply_add(values[v], rows_[i][v], sums[v % 2]);
      });
      to[i] += simd::lane_sum(sums[0] + sums[1]);
    }
  }

 private:
  using Row = std::array<Floats, Strip::vectors>;

  Strip strip_;
  std::array<Row, panel_rows> rows_;
};

/// Calls `body(panel)` for each strip of the `count` rows.
template <class Body>
void for_panels(const float* rows, size_t count, size_t width, const Body& body) {
  size_t at = 0;
  if constexpr (lanes == 16) {  // and so there are 32 registers
    for (; at + 16 * lanes <= width; at += 16 * lanes)
      body(Panel(simd::Strip<16, true>{at}, rows, count, width));
  }
  for (; at < width; at += 8 * lanes) body(Panel(simd::Strip<8, true>{at}, rows, count, width));
}

/// Calls `body(panel, row, column, bits)` for each row of `x` and each panel of the matrix. The bits tell
/// which numbers of the row, from that column on, are not 0.
template <class Body>
void for_pieces_of_rows(Tile x, const float* matrix, size_t width, const Body& body) {
  std::array<uint32_t, rows_at_once> bits{};
  size_t nonzero = 0;
  for (size_t first = 0; first < x.rows; first += rows_at_once) {
    const size_t rows = std::min(rows_at_once, x.rows - first);
    for (size_t column = 0; column < x.width; column += panel_rows) {
      const size_t depth = std::min(panel_rows, x.width - column);
      for (size_t row = 0; row < rows; ++row) {
        uint32_t found = 0;
        simd::for_vectors(depth, [&](size_t at, size_t count) {
          found |= simd::nonzero_lanes(load(x.row(first + row) + column + at, count)) << at;
        });
        bits[row] = found;
        nonzero += std::popcount(found);
      }
      for_panels(matrix + column * width, depth, width, [&](const auto& panel) {
        for (size_t row = 0; row < rows; ++row) body(panel, first + row, column, bits[row]);
      });
    }
  }
  tally.multiply_adds += nonzero * width;
}

}  // namespace

bool skipping_pays(float density, size_t width) {
  // LIBXSMM uses the widest vectors that the processor has, whatever the build targets.
  return lanes == 16 && density < 0.35F && width % skipping_step == 0;
}

[[gnu::flatten]] void multiply_skipping(Tile out, Tile x, const float* matrix) {
  for_pieces_of_rows(x, matrix, out.width, [=](const auto& panel, size_t row, size_t column, uint32_t bits) {
    panel.combine(out.row(row), column > 0, bits, x.row(row) + column, 1);
  });
}

[[gnu::flatten]] void multiply_where(Tile out, Tile x, Tile y, const float* matrix) {
  std::fill_n(out.data, out.size(), 0.0F);
  for_pieces_of_rows(x, matrix, y.width, [=](const auto& panel, size_t row, size_t column, uint32_t bits) {
    panel.add_dots(out.row(row) + column, bits, y.row(row));
  });
}

[[gnu::flatten]] void add_outer_products_skipping(float* matrix, Tile x, Tile y) {
  // A column of x itself would lie in few sets of the cache.
  alignas(Floats) std::array<float, panel_rows * lanes> columns{};
  size_t multiply_adds = 0;
  for (size_t first = 0; first < x.rows; first += panel_rows) {
    const size_t depth = std::min(panel_rows, x.rows - first);
    for_panels(y.row(first), depth, y.width, [&](const auto& panel) {
      simd::for_vectors(x.width, [&](size_t at, size_t count) {
        simd::Words bits{};
        for (size_t row = 0; row < depth; ++row) {
          const Floats values = load(x.row(first + row) + at, count);
          store(&columns[row * lanes], values);
          bits = values != 0 ? bits | 1U << row : bits;
        }
        for (size_t lane = 0; lane < count; ++lane) {
          panel.combine(matrix + (at + lane) * y.width, true, bits[lane], &columns[lane], lanes);
          multiply_adds += std::popcount(bits[lane]) * panel.width;
        }
      });
    });
  }
  tally.multiply_adds += multiply_adds;
}

}  // namespace lockstep::kernels
