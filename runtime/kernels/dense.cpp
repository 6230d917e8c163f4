#ifdef LOCKSTEP_HAS_XSMM
#include <libxsmm.h>
#endif

#include <Eigen/Core>
#include <algorithm>

#include "partitions/support/array.hpp"
#include "runtime/kernels/kernels.hpp"
#include "runtime/kernels/tally.hpp"

namespace lockstep::kernels {
namespace {

using Matrix = Eigen::Matrix<float, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;
using View = Eigen::Map<Matrix, 0, Eigen::OuterStride<>>;
using ConstView = Eigen::Map<const Matrix, 0, Eigen::OuterStride<>>;

/// c (rows x columns) = or += a (rows x depth, or its transpose) * b (depth x columns).
class Product {
 public:
  struct Shape {
    int rows;
    int columns;
    int depth;
    int a_stride;
    int b_stride;  // also c's
    bool transposed;
    bool adds;
  };

  explicit Product(const Shape& shape) : shape_(shape) {
#ifdef LOCKSTEP_HAS_XSMM
    // LIBXSMM is column-major, so it is given the transposed equation.
    const float alpha = 1;
    const float beta = shape.adds ? 1 : 0;
    const int flags = shape.transposed ? LIBXSMM_GEMM_FLAG_TRANS_B : LIBXSMM_GEMM_FLAG_NONE;
    const int prefetch = LIBXSMM_GEMM_PREFETCH_NONE;
    compiled_ = libxsmm_smmdispatch(shape.columns, shape.rows, shape.depth, &shape.b_stride, &shape.a_stride,
                                    &shape.b_stride, &alpha, &beta, &flags, &prefetch);
#endif
  }

  void operator()(float* c, const float* a, const float* b) const {
    if (compiled_ != nullptr) {
      compiled_(b, a, c);
      return;
    }
    const Shape& s = shape_;
    View result(c, s.rows, s.columns, Eigen::OuterStride<>(s.b_stride));
    const ConstView right(b, s.depth, s.columns, Eigen::OuterStride<>(s.b_stride));
    if (!s.adds) result.setZero();
    if (s.transposed) {
      result.noalias() += ConstView(a, s.depth, s.rows, Eigen::OuterStride<>(s.a_stride)).transpose() * right;
    } else {
      result.noalias() += ConstView(a, s.rows, s.depth, Eigen::OuterStride<>(s.a_stride)) * right;
    }
  }

 private:
  Shape shape_;
  void (*compiled_)(const float*, const float*, float*, ...) = nullptr;
};

// Every product has one height, the last one padded: otherwise a row's rounding depends on the row count.
#ifdef LOCKSTEP_HAS_XSMM
constexpr size_t height = 24;
#else
constexpr size_t height = 48;
#endif
constexpr size_t dense_panel = 256;  // a panel x panel piece of the matrix stays in the level-2 cache

int piece(size_t begin, size_t size, size_t most) { return static_cast<int>(std::min(most, size - begin)); }

void multiply_whole_tiles(Tile out, Tile x, const float* matrix) {
  for (size_t column = 0; column < out.width; column += dense_panel) {
    for (size_t inner = 0; inner < x.width; inner += dense_panel) {
      const Product product({height, piece(column, out.width, dense_panel),
                             piece(inner, x.width, dense_panel), static_cast<int>(x.width),
                             static_cast<int>(out.width), false, inner > 0});
      for (size_t row = 0; row + height <= x.rows; row += height) {
        product(out.row(row) + column, x.row(row) + inner, matrix + inner * out.width + column);
      }
    }
  }
}

}  // namespace

size_t product_rows() { return height; }

void multiply(Tile out, Tile x, const float* matrix) {
  tally.multiply_adds += x.size() * out.width;
  const size_t rest = x.rows % height;
  if (x.rows > rest) multiply_whole_tiles(out, x, matrix);
  if (rest == 0) return;
  thread_local Array<float> padded;
  padded.resize(std::max(padded.size(), height * (x.width + out.width)));
  const Tile padded_out{padded.data(), height, out.width};
  const Tile padded_x{padded.data() + padded_out.size(), height, x.width};
  std::fill(std::copy_n(x.row(x.rows - rest), rest * x.width, padded_x.data), padded_x.row(height), 0.0F);
  multiply_whole_tiles(padded_out, padded_x, matrix);
  std::copy_n(padded_out.data, rest * out.width, out.row(x.rows - rest));
}

void add_outer_products(float* matrix, Tile x, Tile y) {
  tally.multiply_adds += x.size() * y.width;
  constexpr size_t most_rows = 96;
  for (size_t column = 0; column < y.width; column += dense_panel) {
    for (size_t inner = 0; inner < x.width; inner += dense_panel) {
      for (size_t row = 0; row < x.rows; row += most_rows) {
        const Product product({piece(inner, x.width, dense_panel), piece(column, y.width, dense_panel),
                               piece(row, x.rows, most_rows), static_cast<int>(x.width),
                               static_cast<int>(y.width), true, true});
        product(matrix + inner * y.width + column, x.row(row) + inner, y.row(row) + column);
      }
    }
  }
}

void transpose(float* to, const float* matrix, size_t rows, size_t columns) {
  const auto down = static_cast<int>(rows);
  const auto across = static_cast<int>(columns);
#ifdef LOCKSTEP_HAS_XSMM
  libxsmm_otrans(to, matrix, sizeof(float), across, down, across, down);
#else
  Eigen::Map<Matrix>(to, across, down) = Eigen::Map<const Matrix>(matrix, down, across).transpose();
#endif
}

}  // namespace lockstep::kernels
