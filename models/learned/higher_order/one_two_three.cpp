// The 1-2-3 GNN (Morris et al. 2019), in its local form. One rule runs on nodes, then on sets of two and of
// three:
//   h'(S) = h(S) W1 + (sum over the neighbours T of h(T)) W2
// A set starts from its type and the mean of its members' last states. The head reads a node's state beside
// the means over its pairs and over its triples. One round per layer on nodes; all else is collectives.
#include "models/learned/higher_order/defaults.hpp"
#include "models/learned/stack.hpp"
#include "runtime/learned/node_sets.hpp"

namespace lockstep {
namespace {

/// `h` and each layer's result, on nodes or on sets.
template <class Among>
std::vector<NodeValue> states_among(const Among& among, const Stack& stack, const Scope& weights,
                                    size_t layers, Norm norm, NodeValue h) {
  std::vector<NodeValue> states{h};
  for (size_t i = 0; i < layers; ++i) {
    const NodeValue own = linear(weights / i / "own", h, stack.hidden());
    const NodeValue others = (weights / i / "others").project(sum(among.broadcast(h)), stack.hidden());
    states.push_back(h = stack.activated(normalised(weights / i / "norm", own + others, norm)));
  }
  return states;
}

NodeValue through_sets(const Stack& stack, NodeSets::Kind kind, const Scope& weights, NodeValue at_nodes) {
  constexpr int64_t most_layers = 1000;
  const size_t layers = stack.settings.integer("set-layers", 1, most_layers);
  const NodeSets sets(stack.self, kind);
  const NodeValue members = mean(sets.from_members(at_nodes));
  const NodeValue start = concat(members, sets.type());
  return mean(sets.at_members(states_among(sets, stack, weights, layers, stack.norm(), start).back()));
}

ModelOutput one_two_three(const Stack& stack) {
  using Kind = NodeSets::Kind;
  stack.require_head();
  const Scope& weights = stack.weights;
  // On a regular graph all nodes are equal, and a chain of batch norms would magnify the lag of their running
  // means beyond anything that the sets find.
  std::vector<NodeValue> states =
      states_among(stack.self, stack, weights / "ones", stack.layers(), Norm::none, stack.input());
  const bool all = stack.settings.choice("triples", {"all", "connected"}) == "all";
  const NodeValue pairs = through_sets(stack, Kind::pairs, weights / "twos", states.back());
  const NodeValue triples =
      through_sets(stack, all ? Kind::triples : Kind::connected_triples, weights / "threes", states.back());
  // Means over many sets differ little, and the norm brings out what they do.
  const NodeValue found = normalised(weights / "norm", concat(pairs, triples), stack.norm());
  states.back() = dropout(concat(states.back(), found), stack.dropout_rate());
  return stack.predict(states);
}

const Register<Model> one_two_three_model(
    {.name = "1-2-3-gnn",
     .summary = "message passing on nodes, then on sets of two and of three nodes",
     .architecture = one_two_three,
     .options = {{"set-layers", "N", "1-2-3-gnn: layers on each kind of set (3)"},
                 {"triples", "all|connected", "1-2-3-gnn: which sets of three there are (connected)"}},
     .defaults = higher_order_defaults({{"set-layers", "3"}, {"triples", "connected"}, {"layers", "3"}}),
     .reads_edges = false});

}  // namespace
}  // namespace lockstep
