#pragma once
// The operations from which values are built, each with its gradient. Models use them through
// runtime/learned/value.hpp, and so hold no backward code.

#include <string>

#include "runtime/values/trace.hpp"

namespace lockstep::ops {

using Value = Operation*;

// inputs.cpp

/// `find` gives the rows, which must last as long as the scene.
Value input(Trace& trace, Domain* domain, size_t width, std::function<const float*(Scene&)> find);
/// Rows that `make` gives once in a scene, which keeps them under `key`. The domain is bound by then.
Value planned_input(Trace& trace, Domain* domain, size_t width, const std::string& key,
                    std::function<Array<float>(Scene&)> make);
/// The scene's input of that name.
Value named_input(Trace& trace, Domain* domain, size_t width, const std::string& name);
Value constant(Trace& trace, Domain* domain, size_t width, float number);
Value parameter(Trace& trace, const Weights::Tensor& tensor);

// sparse_features.cpp

/// The scene's sparse node features, as a value.
Value sparse_features(Trace& trace, Domain* nodes);
/// Dropout on, and a product with, sparse features. Null if `x` is not those.
Value drop_if_sparse(Value x, float probability, uint64_t site);
Value multiply_if_sparse(Value x, size_t matrix, size_t width);
bool is_sparse(Value x);

// rowwise.cpp

Value apply(kernels::Unary unary, Value x);
/// One of the two may be shared, or narrower by a whole factor.
Value combine(kernels::Binary binary, Value a, Value b);
Value sum_groups(Value x, size_t groups);
Value slice(Value x, size_t first, size_t count);
Value concatenate(const std::vector<Value>& parts);
Value dropout(Value x, float probability);
/// The same value, through which no gradient flows.
Value detach(Value x);
/// A shared value whose sum over the ranks is the sum over all rows. It is this rank's part, or with
/// `exact_sums` the total on the root rank and 0 on the others.
Value sum_rows(Value x);

/// The two sides of a sum or a product, the wider first; and the parts of a concatenation. None otherwise.
std::vector<Value> operands_of(kernels::Binary binary, Value x);
std::vector<Value> parts_of(Value x);

/// What ReLU and dropout are expected to leave of a value, or of a gradient.
struct Sparsity {
  float density = 1;            // the share of its numbers that are not 0
  bool stops_gradient = false;  // where it is 0, so that the gradient there is not needed
};
Sparsity sparsity_of(Value x);

// loss.cpp

/// Per row, a column for each of the `count` predictions that lie side by side; 0 where the target is not
/// known.
Value losses(kernels::Loss kind, Value predictions, Value target, size_t count = 1);

// dense.cpp

/// `x` times the matrix at that offset of the weights, which has a row per column of `x`.
struct Product {
  Value x;
  size_t matrix;
  size_t width;
};
Value multiply(const Product& product);
std::optional<Product> product_of(Value value);

// batch_norm.cpp

/// In training by the statistics of all rows on all ranks, which update the running ones; otherwise by those.
Value batch_norm(Value x, Value scale, Value shift, size_t running_mean, size_t running_variance);
bool has_batch_norm(const Trace& trace);

// transfers.cpp

/// A row per link: what its source holds.
Value gather(Channel* channel, Value x);
/// Per target: the sum over its links of the source's row, times the link's `weights` if given.
Value aggregate(Channel* channel, Value x, Value weights = nullptr);

struct Transfer {
  Channel* channel;
  Value x;
  Value weights;
};
std::optional<Transfer> gather_of(Value value);
std::optional<Transfer> aggregate_of(Value value);

// links.cpp: between a row and its own links, so nothing travels.

Value expand(Channel* channel, Value x);
Value expanded_of(Value value);
Value sum_links(Value x);
Value extreme_of_links(Value x, bool greatest);
/// The first `count` links' rows side by side, padded with 0.
Value stack_links(Value x, size_t count);
/// The number of links of each target, or with `inverse` 1 over it, and 0 for none.
Value link_count(Trace& trace, Channel* channel, bool inverse);

// algebra.cpp: the same results as the plain forms, with linear steps reordered so that less travels.

Value linear(const Product& product);
Value add(Value a, Value b);
Value times(Value a, Value b);
Value sum(Value per_link);

}  // namespace lockstep::ops
