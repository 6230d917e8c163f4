// Models that show whether a benchmark needs a GNN at all.
#include "models/learned/model.hpp"

namespace lockstep {
namespace {

/// No rounds. With a readout, a stack of these is Deep Sets (Zaheer et al. 2017).
NodeValue features_only(const Learner& /*self*/, const Layer& layer, NodeValue h) {
  return linear(layer.weights, h, layer.width);
}

/// One round, in which the training nodes tell their labels. A second could bring a node its own label back.
NodeValue neighbour_labels(const Learner& self, const Layer& layer, NodeValue /*h*/) {
  if (!layer.is_output || layer.settings.integer("layers", 1) != 1) {
    throw InputError("neighbour-labels labels nodes with one layer and no head");
  }
  return linear(layer.weights, sum(self.broadcast(self.input("training labels", layer.width))), layer.width);
}

const Register<Model> mlp_entry({.name = "mlp",
                                 .summary = "features only, with no messages",
                                 .layer = features_only});
const Register<Model> deep_sets_entry({.name = "deep-sets",
                                       .summary = "features only, pooled over each graph",
                                       .layer = features_only,
                                       .defaults = {{"head", "mlp"}}});
const Register<Model> labels_entry({.name = "neighbour-labels",
                                    .summary = "the neighbours' training labels only, with no features",
                                    .layer = neighbour_labels,
                                    .defaults = {{"layers", "1"}, {"lr", "0.05"}},
                                    .reads_labels = true});

}  // namespace
}  // namespace lockstep
