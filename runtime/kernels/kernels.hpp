#pragma once
// All arithmetic of learned programs goes through these functions. Each works on one block of rows, on the
// calling thread. Equal input rows give bit-equal output rows, wherever they lie.

#include <cstddef>
#include <cstdint>

namespace lockstep::kernels {

using std::size_t;
using std::uint32_t;
using std::uint64_t;

/// Rows of floats, end to end. A stride of 0 makes one row stand for all.
struct Tile {
  float* data = nullptr;
  size_t rows = 0;
  size_t width = 0;
  size_t stride = width;

  float* row(size_t index) const { return data + index * stride; }
  size_t size() const { return rows * width; }
};

/// Row r of a block has the links from offsets[r] up to offsets[r + 1]. A tile with a row per link starts at
/// link offsets[0].
struct Links {
  const size_t* offsets;
  const uint32_t* sources = nullptr;  // by link; null if link offsets[0] + i reads row i
};

// Dense products (dense.cpp). A matrix is row-major.

/// Products are computed this many rows at a time, so blocks that are a multiple of it waste nothing.
size_t product_rows();
/// out = x * matrix
void multiply(Tile out, Tile x, const float* matrix);
/// matrix += transpose(x) * y
void add_outer_products(float* matrix, Tile x, Tile y);
void transpose(float* to, const float* matrix, size_t rows, size_t columns);

// Within rows (rowwise.cpp). `out` may be an input of its own shape.

/// Only here may the tiles be runs of columns, with a stride beyond their width.
void copy(Tile out, Tile x);

enum class Function { affine, leaky_relu, elu, sigmoid, tanh, exp, log, sqrt, rsqrt, reciprocal };
/// `a` is the factor of `affine` and the slope of `leaky_relu`; `b` is the offset of `affine`.
struct Unary {
  Function function;
  float a = 0;
  float b = 0;
};
void apply(Unary unary, Tile out, Tile x);
/// out = gradient * f', where y = f(x).
void apply_derivative(Unary unary, Tile out, Tile gradient, Tile y);

/// A ReLU's derivative, a bit per value.
size_t sign_width(size_t width);
void record_signs(Tile signs, Tile x);
void keep_positive(Tile out, Tile gradient, Tile signs);

enum class Binary { add, multiply, equal, second };
/// If `b` is narrower, each of its columns serves an equal run of `a`'s. `second` does not read `a`.
void combine(Binary binary, Tile out, Tile a, Tile b);
/// Each column of `out` is the sum of an equal run of `x`'s.
void sum_groups(Tile out, Tile x);
/// sums += the sum of the rows
void add_columns(double* sums, Tile x);

/// Rounds each row to 2^bits levels between its least and greatest value, which are kept to 16 bits each.
void quantise(Tile out, Tile x, int bits);

// Dropout (dropout.cpp). Whether a value stays depends on (key, its row's key, its column) alone.

struct Dropout {
  float probability;
  uint64_t key;
};
void drop(Dropout dropout, Tile out, Tile x, const uint64_t* row_keys);
/// The same for sparse rows, whose links name their columns. `out` and `values` start at the first link.
void drop_entries(Dropout dropout, float* out, const float* values, Links entries, size_t rows,
                  const uint64_t* row_keys);

// Batch norm (batch_norm.cpp). `moments` holds the means and then the inverse deviations. `counts`, if
// given, says how many equal rows each row stands for.

/// sums += the sums of x and then those of x^2
void add_moments(double* sums, Tile x, const float* counts);
void normalise(Tile out, Tile x, const float* moments, const float* scale, const float* shift);
/// sums += the sums of the gradient and then those of the gradient times the standardised x
void add_gradient_moments(double* sums, Tile gradient, Tile x, const float* moments);
/// `means` are those sums over the number of rows.
void normalise_gradient(Tile out, Tile gradient, Tile x, const float* moments, const float* scale,
                        const float* means, const float* counts);

// Losses (losses.cpp), a number per row. A NaN target counts for nothing.

enum class Loss { cross_entropy, binary_cross_entropy, absolute_error, squared_error };
void loss(Loss kind, Tile out, Tile prediction, Tile target);
/// The gradient of `factor`, a number per row, times the loss.
void loss_gradient(Loss kind, Tile out, Tile factor, Tile prediction, Tile target);

// Along links (sparse.cpp).

/// A rank's own rows of a value, followed by its ghosts'.
struct Source {
  Tile own;
  const float* ghosts = nullptr;
};

/// A weight per link and per equal run of columns. `rows`, if given, says by link which row holds them;
/// otherwise the tile has a row per link.
struct LinkWeights {
  Tile weights;
  const uint32_t* rows = nullptr;
};

enum class Summation { order_independent, fast, fast_onto_out };
/// out[r] = the sum over r's links of weight * source row. `weights` may be empty.
void aggregate(Tile out, Links links, Source source, LinkWeights weights, Summation summation);
/// A row per link: the source row that it reads.
void gather(Tile out, Links links, Source source);
/// A row per link: that of its target.
void expand(Tile out, const size_t* offsets, Tile targets);
/// The greatest or least of each row's links, or 0 if it has none.
void extreme(Tile out, const size_t* offsets, Tile per_link, bool greatest);
/// For each link and equal run of columns: the dot product of its target's row and its source's.
void link_dots(Tile out, Links links, Tile targets, Source source);
/// into[source] += the link's row
void scatter(float* into, Links links, Tile per_link);
/// into[source] += the link's one weight * its target's row
void scatter_scaled(float* into, Links links, const float* weights, Tile targets);

// Optimisers (updates.cpp).

struct AdamStep {
  float rate;  // with the bias correction of the first moment in it
  float first_decay;
  float second_decay;
  float second_correction;
  float epsilon;
};
void adam(AdamStep step, float* weights, const float* gradient, float* first, float* second, size_t count);

}  // namespace lockstep::kernels
