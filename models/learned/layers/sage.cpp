// GraphSAGE with the mean of all neighbours (Hamilton, Ying and Leskovec 2017):
//   h'(v) = (mean over u in N(v) of h(u)) W + b + h(v) U.
// One round.
#include "models/learned/layers/messages.hpp"
#include "models/learned/model.hpp"

namespace lockstep {
namespace {

NodeValue sage(const Learner& self, const Layer& layer, NodeValue h) {
  const NodeValue neighbours =
      linear(layer.weights / "lin_l", apply_aggr(layer.settings, "mean", self.broadcast(h)), layer.width);
  const NodeValue result = neighbours + (layer.weights / "lin_r").project(h, layer.width);
  constexpr float min_squared_length = 1e-24F;
  return layer.settings.flag("conv-normalize")
             ? result * rsqrt(sum_columns(result * result) + min_squared_length)
             : result;
}

const Register<Model> sage_model({.name = "sage",
                                  .summary = "GraphSAGE with mean aggregation",
                                  .layer = sage,
                                  .options = {make_aggr_option(),
                                              {"conv-normalize", "yes|no",
                                               "sage: scale each layer's result to length 1 (no)"}},
                                  .reads_edges = false,
                                  .single_round = true});

}  // namespace
}  // namespace lockstep
