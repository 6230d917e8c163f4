#include "models/learned/model.hpp"

namespace {

using namespace lockstep;

/// h' = W h + mean over the neighbours u of gate(h_u) * V h_u. One round.
NodeValue gated_mean(const Learner& self, const Layer& layer, NodeValue h) {
  const NodeValue gate = sigmoid(linear(layer.weights / "gate", h, 1));
  const NodeValue message = gate * linear(layer.weights / "message", h, layer.width);
  return linear(layer.weights / "own", h, layer.width) + mean(self.broadcast(message));
}

const Register<Model> entry({.name = "my-program", .summary = "a gated mean", .layer = gated_mean});

}  // namespace
