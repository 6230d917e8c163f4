// The residual gated graph convolution (Bresson and Laurent 2017), with edge states as in Dwivedi et al.
// 2020:
//   g(u, v) = e(u, v) C + h(v) D + h(u) E;  e'(u, v) = e(u, v) + ReLU(norm(g(u, v)));
//   h'(v) = h(v) A + (sum over u in N(v) of sigmoid(g) h(u) B) / (sum of sigmoid(g) + 1e-6).
// One round. An edge's state stays at its receiver's port.
#include "models/learned/model.hpp"

namespace lockstep {
namespace {

NodeValue gated_gcn(const Learner& self, const Layer& layer, NodeValue h) {
  const Scope& weights = layer.weights;
  const PortValue edges =
      layer.edge_state ? *layer.edge_state : embedding(weights / "edges", self.edge_features(), layer.width);
  const PortValue senders = self.broadcast(h);
  const PortValue score = linear(weights / "gate", concat(concat(senders, h), edges), layer.width);
  const PortValue gate = sigmoid(score);
  if (!layer.is_output)
    layer.edge_state = kept(edges + relu(normalised(weights / "edge_norm", score, layer.norm)));
  const NodeValue heard =
      sum(gate * (weights / "neighbour").project(senders, layer.width)) / (sum(gate) + 1e-6F);
  return linear(weights / "own", h, layer.width) + heard;
}

const Register<Model> gated_gcn_model({.name = "gated-gcn",
                                       .summary = "gated graph convolution with edge states",
                                       .layer = gated_gcn,
                                       .defaults = {{"encoder", "true"}, {"residual", "true"}},
                                       .defaults_on_one_graph = {{"head", "linear"}}});

}  // namespace
}  // namespace lockstep
