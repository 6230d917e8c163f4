#pragma once
// The parts that layers are made of. Each works on values of nodes, ports or graphs alike, and names its
// weights as PyTorch does.

#include <cmath>
#include <string>

#include "runtime/learned/scope.hpp"

namespace lockstep {

/// x W + b
template <class W>
Value<W> linear(const Scope& weights, Value<W> x, size_t width) {
  const Value<W> product = weights.project(x, width);
  return product + weights.tensor("bias", {width}, 0, 1 / std::sqrt(static_cast<float>(x.width())));
}

/// Each row on its own, to mean 0 and variance 1, then a learned scale and shift.
template <class W>
Value<W> layer_norm(const Scope& weights, Value<W> x) {
  const float per_column = 1 / static_cast<float>(x.width());
  const Value<W> centred = x - per_column * sum_columns(x);
  const Value<W> standard = centred * rsqrt(per_column * sum_columns(centred * centred) + 1e-5F);
  const Value<W> scaled = standard * weights.tensor("weight", {x.width()}, 1);
  return scaled + weights.tensor("bias", {x.width()});
}

/// The last three take their statistics over the nodes of each graph (graph_norms.cpp).
enum class Norm { none, batch, layer, graph_layer, instance, graph };

NodeValue normalise_over_graph(const Scope& weights, NodeValue x, Norm norm);

template <class W>
Value<W> normalised(const Scope& weights, Value<W> x, Norm norm) {
  if (norm == Norm::batch) return (weights / "module").batch_norm(x);
  if (norm == Norm::layer) return layer_norm(weights, x);
  if (norm == Norm::none) return x;
  return Value<W>(normalise_over_graph(weights, NodeValue(x.operation()), norm).operation());
}

/// Linear, norm, ReLU, linear.
template <class W>
Value<W> mlp(const Scope& weights, Value<W> x, size_t hidden, size_t width, Norm norm = Norm::none) {
  const Value<W> inner =
      relu(normalised(weights / "norms" / 0, linear(weights / "lins" / 0, x, hidden), norm));
  return linear(weights / "lins" / 1, inner, width);
}

/// The sum of one learned row per category, for features that are categories in one-hot form.
template <class W>
Value<W> embedding(const Scope& weights, Value<W> one_hot, size_t width) {
  return weights.project(one_hot, width, Start::glorot);
}

/// r = sigmoid(x Wr + h Ur), z = sigmoid(x Wz + h Uz), n = tanh(x Wn + r (h Un)); h' = (1 - z) n + z h.
/// Every product has a bias.
template <class W>
Value<W> gru_cell(const Scope& weights, Value<W> x, Value<W> h) {
  const size_t width = h.width();
  const Value<W> from_input = linear(weights / "input", x, 3 * width);
  const Value<W> from_state = linear(weights / "state", h, 3 * width);
  const Value<W> gates = sigmoid(slice(from_input, 0, 2 * width) + slice(from_state, 0, 2 * width));
  const Value<W> fresh = tanh(slice(from_input, 2 * width, width) +
                              slice(gates, 0, width) * slice(from_state, 2 * width, width));
  return fresh + slice(gates, width, width) * (h - fresh);
}

template <class W>
struct LstmState {
  Value<W> hidden;
  Value<W> cell;
};

/// (i, f, g, o) = (x || h) W + b; c' = sigmoid(f) c + sigmoid(i) tanh(g); h' = sigmoid(o) tanh(c').
template <class W>
LstmState<W> lstm_cell(const Scope& weights, Value<W> x, LstmState<W> state) {
  const size_t width = state.hidden.width();
  const Value<W> gates = linear(weights, concat(x, state.hidden), 4 * width);
  const auto gate = [&](size_t which) { return slice(gates, which * width, width); };
  const Value<W> cell = sigmoid(gate(1)) * state.cell + sigmoid(gate(0)) * tanh(gate(2));
  return {sigmoid(gate(3)) * tanh(cell), cell};
}

}  // namespace lockstep
