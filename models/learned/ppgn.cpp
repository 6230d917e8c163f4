// The provably powerful graph network (Maron, Ben-Hamu, Serviansky and Lipman 2019), which separates what
// folklore 2-WL does. X has a row for each pair of nodes, and starts with the nodes' states on its diagonal
// and embedded edges beside it. Each block is
//   X' = (X || norm(F(X) G(X))) W,
// where F and G are MLPs on each pair, and their product is a matrix product per column. Then
//   h'(v) = MLP(norm(X(v, v) || sum over u != v of X(v, u))).
// On a whole graph there are no rounds: each product needs every node's row, and is a collective.
#include "models/learned/ppgn.hpp"

#include "models/learned/augmentation.hpp"
#include "models/learned/higher_order/defaults.hpp"
#include "models/learned/stack.hpp"

namespace lockstep {
namespace {

/// Biases would fill the empty pairs, and their sum over a whole row would drown the few paths that count.
NodeValue factor(const Scope& weights, NodeValue x) {
  const NodeValue inner = relu((weights / 0).project(x, x.width(), Start::glorot));
  return (weights / 1).project(inner, x.width(), Start::glorot);
}

ModelOutput on_whole_graphs(const Stack& stack) {
  stack.require_head();
  const NodeValue input = stack.input();
  std::optional<PortValue> no_edge_state;
  const Layer layer{stack.weights / "ppgn", stack.hidden(), false,
                    stack.norm(),           stack.settings, no_edge_state};
  const NodeValue h = ppgn(Pairs::of_graph(stack.self), layer, input, stack.layers());
  const NodeValue result = stack.activated(normalised(stack.weights / "norm", h, stack.norm()));
  return stack.predict({input, dropout(result, stack.dropout_rate())});
}

const Register<Model> ppgn_model({.name = "ppgn",
                                  .summary = "the provably powerful graph network, on all pairs of nodes",
                                  .architecture = on_whole_graphs,
                                  .defaults = higher_order_defaults({{"layers", "3"}, {"readout", "sum"}})});

}  // namespace

NodeValue ppgn(const Pairs& pairs, const Layer& layer, NodeValue h, size_t blocks) {
  if (augments_ports(layer.settings)) refuse_port_augmentation(layer.settings, "PPGN");
  const size_t width = layer.width;
  NodeValue x = pairs.on_diagonal(linear(layer.weights / "nodes", h, width)) +
                embedding(layer.weights / "edges", pairs.edges(), width);
  for (size_t i = 0; i < blocks; ++i) {
    const Scope block = layer.weights / "blocks" / i;
    const NodeValue product = pairs.product(factor(block / "left", x), factor(block / "right", x));
    x = (block / "skip")
            .project(concat(x, normalised(block / "norm", product, layer.norm)), width, Start::glorot);
  }
  const NodeValue own = pairs.diagonal(x);
  const NodeValue both = concat(own, pairs.row(x, Pooling::sum) - own);
  return mlp(layer.weights / "out", normalised(layer.weights / "norm", both, layer.norm), width, width);
}

}  // namespace lockstep
