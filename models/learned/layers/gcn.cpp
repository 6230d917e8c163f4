// Graph convolution (Kipf and Welling 2017), with edge weights w as in PyTorch Geometric's GCNConv. With
// w(v, v) = 1 and s(v) = 1 / sqrt(sum over u in N(v) + v of w(u, v)),
//   h'(v) = s(v) * sum over u in N(v) + v of w(u, v) s(u) h(u) W + b.
// One round. The sender applies its own s, so no degrees are exchanged.
#include "models/learned/layers/messages.hpp"
#include "models/learned/model.hpp"
#include "runtime/learned/complete_graph.hpp"
#include "runtime/learned/sampled_ports.hpp"

namespace lockstep {
namespace {

NodeValue apply_gcn(const Learner& self, const Layer& layer, NodeValue h) {
  const bool is_weighted = layer.settings.flag("edge-weights") && !is_complete_graph(self);
  const NodeValue projected = (layer.weights / "lin").project(h, layer.width, Start::glorot);
  const SharedValue bias = layer.weights.tensor("bias", {layer.width});
  if (layer.settings.has("conv-normalize") && !layer.settings.flag("conv-normalize")) {
    const PortValue messages = self.broadcast(projected);
    return apply_aggr(layer.settings, "sum", is_weighted ? self.edge_features() * messages : messages) + bias;
  }
  const NodeValue scale = rsqrt((is_weighted ? compute_weighted_degree(self) : self.degree()) + 1);
  const NodeValue message = scale * projected;
  if (!is_weighted)
    return scale * apply_aggr(layer.settings, "sum", self.broadcast(message, Hearing::with_itself)) + bias;
  if (const std::string aggr = layer.settings.text_or("aggr", "sum"); aggr != "sum" && aggr != "add")
    throw InputError("gcn with edge weights needs --aggr sum, not {}; or pass --edge-weights no",
                     in_quotes(aggr));
  return scale * (sum(self.edge_features() * self.broadcast(message)) + message) + bias;
}

const Register<Model> gcn_model({.name = "gcn",
                                 .summary = "graph convolution",
                                 .layer = apply_gcn,
                                 .options = {make_aggr_option(),
                                             {"conv-normalize", "yes|no",
                                              "gcn: add self-loops and scale by the degrees (yes)"}},
                                 .defaults_on_one_graph = {{"hidden", "16"}, {"decay-only", "convs.0."}},
                                 .reads_edges = false,
                                 .scales_by_edge_weights = true,
                                 .single_round = true});

}  // namespace
}  // namespace lockstep
