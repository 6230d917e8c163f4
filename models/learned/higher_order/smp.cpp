// Structural message passing (Vignac, Loukas and Frossard 2020), in its fast form. Node i holds a row U(i, j)
// for every node j of its graph, and starts with its input on row i. In each layer, row by row:
//   X  = U W1 + 0.1 (mean row of U) W2 + 0.1 [j = i] (mean row of U) W3
//   S  = sum over the neighbours of X
//   U' = (X + S + (X A) * (S B)) / mean degree
// One round per layer, of n rows. The head reads a node's own row and its mean row.
#include "models/learned/higher_order/defaults.hpp"
#include "models/learned/stack.hpp"
#include "runtime/learned/bag.hpp"

namespace lockstep {
namespace {

ModelOutput smp(const Stack& stack) {
  stack.require_head();
  const Bag bag(stack.self, Bag::Policy::marked_node);
  const Learner& rows = bag.copies();
  const NodeValue is_own = bag.is_marked();
  const NodeValue mean_degree = bag.mean_degree();
  const auto layer_code = [&](const Learner& self, const Layer& layer, NodeValue u) {
    const auto from_mean = [&, mean_row = mean(rows.at_host(u))](const char* name) {
      return rows.from_host(0.1F * linear(layer.weights / name, mean_row, layer.width));
    };
    const NodeValue to_all = from_mean("to_all");
    const NodeValue to_own = from_mean("to_own");
    const NodeValue x = linear(layer.weights / "lin", u, layer.width) + to_all + is_own * to_own;
    const NodeValue heard = sum(self.broadcast(x));
    const NodeValue left = linear(layer.weights / "left", x, layer.width);
    return (x + heard + left * linear(layer.weights / "right", heard, layer.width)) / mean_degree;
  };

  const NodeValue input = stack.input();
  const NodeValue start = is_own * rows.from_host(linear(stack.weights / "start", input, stack.hidden()));
  std::vector<NodeValue> states = stack.states(rows, layer_code, start);
  states.front() = input;
  for (size_t i = 1; i < states.size(); ++i) {
    const Scope weights = stack.weights / "extractors" / i;
    const NodeValue both = concat(sum(rows.at_host(is_own * states[i])), mean(rows.at_host(states[i])));
    if (i + 1 == states.size() || stack.has_head("per-layer"))
      states[i] =
          stack.activated(normalised(weights / "norm", linear(weights, both, stack.hidden()), stack.norm()));
  }
  return stack.predict(states);
}

const Register<Model> smp_model({.name = "smp",
                                 .summary = "structural message passing: a row for every node of the graph",
                                 .architecture = smp,
                                 .defaults = higher_order_defaults(),
                                 .reads_edges = false});

}  // namespace
}  // namespace lockstep
