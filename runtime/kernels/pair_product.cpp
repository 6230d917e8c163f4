#include "runtime/kernels/pair_product.hpp"

#include <array>

#include "runtime/kernels/simd.hpp"
#include "runtime/kernels/tally.hpp"

namespace lockstep::kernels {
namespace {

/// The first `rows` by `columns` entries of a b, summed in registers.
template <class Sum, size_t rows, size_t columns>
[[gnu::flatten]] void corner(float* out, size_t width, size_t size, PairMatrix a, PairMatrix b) {
  simd::for_vectors(width, [=](size_t at, size_t count) {
    std::array<Sum, rows * columns> sums{};
    for (size_t k = 0; k < size; ++k) {
#pragma GCC unroll 8
      for (size_t i = 0; i < rows * columns; ++i)
        sums[i] +=
            simd::load(a.at(i / columns, k) + at, count) * simd::load(b.at(k, i % columns) + at, count);
    }
#pragma GCC unroll 8
    for (size_t i = 0; i < rows * columns; ++i)
      simd::store(out + (i / columns * size + i % columns) * width + at, simd::rounded(sums[i]), count);
  });
}

template <class Sum, size_t columns>
void pair_panel(float* out, size_t width, size_t size, size_t rows, PairMatrix a, PairMatrix b) {
  size_t row = 0;
  for (; row + 2 <= rows; row += 2)
    corner<Sum, 2, columns>(out + row * size * width, width, size, a.from(row, 0), b);
  if (row < rows) corner<Sum, 1, columns>(out + row * size * width, width, size, a.from(row, 0), b);
}

template <class Sum>
void product_in(Tile out, size_t size, PairMatrix a, PairMatrix b) {
  constexpr size_t columns = 4;
  size_t column = 0;
  for (; column + columns <= size; column += columns)
    pair_panel<Sum, columns>(out.row(column), out.width, size, out.rows / size, a, b.from(0, column));
  for (; column < size; ++column)
    pair_panel<Sum, 1>(out.row(column), out.width, size, out.rows / size, a, b.from(0, column));
}

}  // namespace

void pair_product(Tile out, size_t size, PairMatrix a, PairMatrix b, Summation summation) {
  tally.multiply_adds += out.size() * size;
  (summation == Summation::order_independent ? product_in<simd::Wide> : product_in<simd::Floats>)(out, size,
                                                                                                  a, b);
}

}  // namespace lockstep::kernels
