// Principal neighbourhood aggregation (Corso et al. 2020), with one tower:
//   m(u, v) = (h(u) || h(v) || e(u, v)) M;  A = mean || min || max || deviation of m over N(v);
//   h'(v) = (h(v) || A || s A || A / s) U,  s = log(degree + 1) / delta.
// One round. delta is a setting; the weights absorb a scale that is off.
#include "models/learned/layers/messages.hpp"
#include "models/learned/model.hpp"

namespace lockstep {
namespace {

NodeValue pna(const Learner& self, const Layer& layer, NodeValue h) {
  const PortValue m = linear(layer.weights / "message", both_ends_and_edge(self, h), layer.width);
  const NodeValue average = mean(m);
  const NodeValue deviation = sqrt(relu(mean(m * m) - average * average) + 1e-5F);
  const NodeValue all = concat<AtNode>({average, min(m), max(m), deviation});

  const NodeValue degree = relu(self.degree() + -1.0F) + 1;  // at least 1
  const NodeValue scale = static_cast<float>(1 / layer.settings.real("delta", 1e-3)) * log(degree + 1);
  return linear(layer.weights / "update", concat<AtNode>({h, all, scale * all, all / scale}), layer.width);
}

const Register<Model> pna_model(
    {.name = "pna",
     .summary = "principal neighbourhood aggregation",
     .layer = pna,
     .options = {{"delta", "X", "pna: the typical log(degree + 1)"}},
     .defaults = {{"delta", "1.2"}, {"encoder", "true"}},
     .defaults_on_one_graph = {{"head", "linear"}, {"hidden", "32"}, {"residual", "true"}},
     .single_round = true});

}  // namespace
}  // namespace lockstep
