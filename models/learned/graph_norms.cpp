// PyTorch Geometric's norms over the nodes of each graph. With E the mean over a graph's nodes:
//   instance     (x - E x) / sqrt(E (x - E x)^2 + eps)
//   graph        c / sqrt(E c^2 + eps) * weight + bias, with c = x - mean_scale E x   (Cai et al. 2021)
//   graph-layer  (x - m) / (s + eps) * weight + bias, where m and s are the mean and the standard deviation
//                over all columns too. It is LayerNorm in its default mode.
// Each takes two collectives, in inference too.
#include "models/learned/blocks.hpp"
#include "runtime/learned/complete_graph.hpp"

namespace lockstep {

NodeValue normalise_over_graph(const Scope& weights, NodeValue x, Norm norm) {
  constexpr float epsilon = 1e-5F;
  const size_t width = x.width();
  const auto scale_and_shift = [&](NodeValue standardised) {
    const NodeValue scaled = standardised * weights.tensor("weight", {width}, 1);
    return scaled + weights.tensor("bias", {width});
  };
  if (norm == Norm::graph_layer) {
    constexpr float min_variance = 1e-20F;  // keeps the derivative of sqrt finite
    const auto compute_mean = [width](NodeValue value) {
      return compute_graph_mean(1 / static_cast<float>(width) * sum_columns(value));
    };
    const NodeValue centred = x - compute_mean(x);
    return scale_and_shift(centred / (sqrt(compute_mean(centred * centred) + min_variance) + epsilon));
  }
  NodeValue shift = compute_graph_mean(x);
  if (norm == Norm::graph) shift = shift * weights.tensor("mean_scale", {width}, 1);
  const NodeValue centred = x - shift;
  const NodeValue standardised = centred * rsqrt(compute_graph_mean(centred * centred) + epsilon);
  return norm == Norm::graph ? scale_and_shift(standardised) : standardised;
}

}  // namespace lockstep
