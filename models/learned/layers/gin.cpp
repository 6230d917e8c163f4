// The graph isomorphism network (Xu, Hu, Leskovec and Jegelka 2019), and its form with edge features (Hu et
// al. 2020):
//   GIN   h'(v) = MLP((1 + eps) h(v) + sum over u in N(v) of h(u))
//   GINE  h'(v) = MLP((1 + eps) h(v) + sum over u in N(v) of ReLU(h(u) + e(u, v) E))
// One round. eps is 0 unless it is learned.
#include "models/learned/activation.hpp"
#include "models/learned/layers/messages.hpp"
#include "models/learned/model.hpp"

namespace lockstep {
namespace {

NodeValue own_part(const Layer& layer, NodeValue h) {
  return layer.settings.flag("learn-eps") ? (1 + layer.weights.tensor("eps", {1})) * h : h;
}

NodeValue update(const Layer& layer, NodeValue total) {
  const Scope weights = layer.weights / "nn";
  const NodeValue hidden =
      apply_norm_and_activation(weights / "norms" / 0, layer.norm, layer.settings, "mlp-activation",
                                linear(weights / "lins" / 0, total, layer.width));
  return linear(weights / "lins" / 1, hidden, layer.width);
}

NodeValue gin(const Learner& self, const Layer& layer, NodeValue h) {
  return update(layer, own_part(layer, h) + apply_aggr(layer.settings, "sum", self.broadcast(h)));
}

NodeValue gine(const Learner& self, const Layer& layer, NodeValue h) {
  const PortValue edges = embedding(layer.weights / "lin", self.edge_features(), h.width());
  return update(layer,
                own_part(layer, h) + apply_aggr(layer.settings, "sum", relu(self.broadcast(h) + edges)));
}

const Options gin_options{{"learn-eps", "yes|no", "gin, gine: learn the node's own weight"},
                          {"mlp-activation", "relu|elu|tanh", "gin, gine: inside the MLP (as --activation)"},
                          make_aggr_option()};

/// An absent "mlp-activation" means ReLU, in saved weights and checkpoints too.
void fill_mlp_activation(Settings& settings, const DataSizes& /*data*/) {
  const std::string activation = settings.values().at("activation");
  if (activation != "relu") settings.fill_from({{"mlp-activation", activation}});
}

const Register<Model> gin_entry({.name = "gin",
                                 .summary = "the graph isomorphism network",
                                 .layer = gin,
                                 .options = gin_options,
                                 .defaults_on_one_graph = {{"learn-eps", "true"}},
                                 .defaults_on_small_collections = {{"head", "per-layer"},
                                                                   {"encoder", "false"},
                                                                   {"residual", "false"},
                                                                   {"dropout", "0.5"},
                                                                   {"lr", "0.01"},
                                                                   {"schedule", "step"}},
                                 .fit_to_data = fill_mlp_activation,
                                 .reads_edges = false,
                                 .single_round = true});
const Register<Model> gine_entry({.name = "gine",
                                  .summary = "GIN with edge features",
                                  .layer = gine,
                                  .options = gin_options,
                                  .defaults = {{"learn-eps", "true"}, {"encoder", "true"}},
                                  .defaults_on_one_graph = {{"head", "linear"}},
                                  .fit_to_data = fill_mlp_activation,
                                  .single_round = true});

}  // namespace
}  // namespace lockstep
