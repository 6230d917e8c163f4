// Equivariant subgraph aggregation networks (Bevilacqua et al. 2022). A base layer L runs on every member of
// a bag of subgraphs, as lanes of one message:
//   DS   z'(v, s) = L1(z(., s))(v)
//   DSS  z'(v, s) = L1(z(., s))(v) + L2(mean over s of z(., s))(v)
// For a graph's label each subgraph is pooled, passed through an MLP and pooled with the others; the first
// pooling is a collective, except over ego nets. For a node's label, its copies are averaged.
#include "models/learned/higher_order/defaults.hpp"
#include "models/learned/stack.hpp"
#include "runtime/learned/bag.hpp"
#include "runtime/learned/subgraphs.hpp"

namespace lockstep {
namespace {

const Model& base_of(const Settings& settings) {
  std::vector<std::string> layers = Registry<Model>::names();
  std::erase_if(layers, [](const std::string& name) { return !Registry<Model>::get(name).is_plain_layer(); });
  return Registry<Model>::get(settings.choice("base", layers));
}

/// `summarise(z, mlp)` pools z over each subgraph, applies the MLP, and adds up at each node the subgraphs
/// that are about it.
template <class Summarise>
ModelOutput on_bag(const Stack& stack, const Learner& copies, std::optional<NodeValue> marks,
                   const Summarise& summarise) {
  const LayerCode& base = base_of(stack.settings).layer;
  const bool shares = stack.settings.choice("sharing", {"dss", "ds"}) == "dss";
  std::optional<PortValue> shared_edge_state;
  const auto layer_code = [&](const Learner& on, const Layer& layer, NodeValue z) {
    const NodeValue own = base(on, layer, z);
    if (!shares) return own;
    // On a regular graph the means are all equal, which batch norm cannot scale; the sum is normalised
    // anyway.
    const Layer second{layer.weights / "shared", layer.width,      layer.is_output, Norm::none,
                       layer.settings,           shared_edge_state};
    return own + copies.from_host(base(stack.self, second, mean(copies.at_host(z))));
  };

  const NodeValue input = stack.input();
  NodeValue start = copies.from_host(input);
  if (marks) start = concat(start, *marks);
  std::vector<NodeValue> states = stack.states(copies, layer_code, start);
  if (stack.subject != Subject::graph) {
    for (NodeValue& state : states) state = mean(copies.at_host(state));
    return stack.predict(states);
  }
  stack.require_head();
  const auto of_subgraph = [&](NodeValue pooled_states) {
    const NodeValue inner =
        mlp(stack.weights / "subgraphs", pooled_states, stack.hidden(), stack.hidden(), stack.norm());
    return stack.activated(normalised(stack.weights / "norm", inner, stack.norm()));
  };
  return stack.predict(
      {input, summarise(concat(std::vector(states.begin() + 1, states.end())), of_subgraph)});
}

ModelOutput esan(const Stack& stack) {
  const std::string& policy = stack.settings.choice("policy", {"edge", "node", "ego"});
  if (policy == "ego") {
    constexpr int64_t most_hops = 1000;
    const Subgraphs egos(stack.self, static_cast<int>(stack.settings.integer("hops", 1, most_hops)));
    return on_bag(stack, egos.copies(), slice(egos.distance(), 0, 1),
                  [&](NodeValue z, const auto& then) { return then(egos.over_subgraph(z, Pooling::mean)); });
  }
  const Bag bag(stack.self, policy == "edge" ? Bag::Policy::deleted_edge : Bag::Policy::deleted_node);
  return on_bag(stack, bag.copies(), std::nullopt, [&](NodeValue z, const auto& then) {
    return sum(bag.at_owner(then(bag.over_member(z, Pooling::mean))));
  });
}

void take_defaults_of_base(Settings& settings, const DataSizes& data) {
  const Model& base = base_of(settings);
  for (const Option& option : base.options) {
    for (const Settings* defaults : {&base.defaults_on_collections, &base.defaults}) {
      if (defaults->has(option.name)) settings.fill_from({{option.name, defaults->text(option.name)}});
    }
  }
  if (base.fit_to_data) base.fit_to_data(settings, data);
}

const Register<Model> esan_model(
    {.name = "esan",
     .summary = "any layer on a bag of subgraphs: without an edge, without a node, or ego nets",
     .architecture = esan,
     .options = {{"policy", "edge|node|ego",
                  "esan: delete each edge or node, or take rooted ego nets (edge)"},
                 {"sharing", "dss|ds",
                  "esan: with or without a second layer on the mean of the copies (dss)"},
                 {"base", "MODEL", "esan: the layer (gin)"},
                 {"hops", "K", "esan: the radius of an ego net (2)"}},
     .defaults =
         higher_order_defaults({{"policy", "edge"}, {"sharing", "dss"}, {"base", "gin"}, {"hops", "2"}}),
     .fit_to_data = take_defaults_of_base});

}  // namespace
}  // namespace lockstep
