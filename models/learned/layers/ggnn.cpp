// The gated graph neural network (Li, Tarlow, Brockschmidt and Zemel 2016):
//   h'(v) = GRU(sum over u in N(v) of h(u) W, h(v)),
// for several steps with the same weights. One round a step.
#include "models/learned/model.hpp"

namespace lockstep {
namespace {

NodeValue ggnn(const Learner& self, const Layer& layer, NodeValue h) {
  if (h.width() != layer.width) h = linear(layer.weights / "resize", h, layer.width);
  for (int64_t step = layer.settings.integer("steps", 1, 1000); step > 0; --step) {
    h = gru_cell(layer.weights / "rnn", sum(self.broadcast((layer.weights / "lin").project(h, layer.width))),
                 h);
  }
  return h;
}

const Register<Model> ggnn_model({.name = "ggnn",
                                  .summary = "a GRU over summed messages, for --steps rounds a layer",
                                  .layer = ggnn,
                                  .options = {{"steps", "N", "ggnn: rounds per layer"}},
                                  .defaults = {{"layers", "1"}, {"steps", "3"}, {"encoder", "true"}},
                                  .defaults_on_one_graph = {
                                      {"head", "linear"}, {"steps", "2"}, {"hidden", "32"}}});

}  // namespace
}  // namespace lockstep
