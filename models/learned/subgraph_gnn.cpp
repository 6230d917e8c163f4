// GNN-AK and GNN-AK+ (Zhao, Jin, Akoglu and Shah 2022): a base network runs on the subgraph S(v) within k
// hops of each node v. The copy of u in S(v) starts as h(u) || E[d], where d is their distance, and ends as
// z(u|v).
//   centroid  z(v|v) U g(0)
//   subgraph  the pool over u in S(v) of ReLU(norm(z(u|v) U)) g(d)
//   context   the pool over j with v in S(j) of ReLU(norm(z(v|j) U)) g(d)
//   h'(v) = (centroid || subgraph || context) W
// Each encoding has its own U and its own gate g(d) = sigmoid(G[d]). GNN-AK has no E, gates or context.
// A layer takes the base's rounds and k of convergecast. PPGN runs at the root, k rounds there and k back.
#include "models/learned/augmentation.hpp"
#include "models/learned/ppgn.hpp"
#include "runtime/learned/subgraphs.hpp"

namespace lockstep {
namespace {

constexpr int64_t most_hops = 64;
constexpr int64_t most_inner_layers = 64;
constexpr size_t distance_width = 16;

/// From the copies' first states to their last.
using Kernel = std::function<NodeValue(const Subgraphs&, const Layer& layer, NodeValue z, size_t depth)>;

Kernel stack_of(const LayerCode& base) {
  return [base](const Subgraphs& subgraphs, const Layer& layer, NodeValue z, size_t depth) {
    PortAugmentation augmentation(layer.weights / "ports", layer.settings);
    const Learner copy = augmentation.of(subgraphs.copies());
    for (size_t i = 0; i < depth; ++i) {
      const Layer inner{
          layer.weights / "convs" / i, z.width(), false, layer.norm, layer.settings, layer.edge_state};
      const NodeValue next = base(copy, inner, z);
      z = z + relu(normalised(layer.weights / "norms" / i, next, layer.norm));
    }
    return z;
  };
}

std::optional<RootSampler> sampler_of(const Settings& settings) {
  if (!settings.has("cover") && !settings.has("roots")) return std::nullopt;
  constexpr int64_t usual_cover = 3;
  return RootSampler{.rule = settings.has("roots") ? static_cast<RootSampler::Rule>(settings.index_of(
                                                         "roots", {"random", "farthest", "set-cover"}))
                                                   : RootSampler::Rule::farthest,
                     .cover = static_cast<size_t>(settings.integer_or("cover", usual_cover, 1))};
}

NodeValue subgraph_layer(const Learner& self, const Layer& layer, NodeValue h, const Kernel& kernel,
                         bool plus) {
  const Settings& settings = layer.settings;
  const Scope& weights = layer.weights;
  const Subgraphs subgraphs(self, static_cast<int>(settings.integer("hops", 1, most_hops)),
                            sampler_of(settings));
  const auto pooling = static_cast<Pooling>(settings.index_of("subgraph-pooling", {"sum", "mean"}));
  const size_t width = layer.is_output ? h.width() : layer.width;

  const NodeValue distance = subgraphs.distance();
  NodeValue z = subgraphs.copies().from_host(h);
  if (plus) z = concat(z, (weights / "distances").project(distance, distance_width, Start::unit));
  std::optional<PortValue> edge_state;
  z = kernel(subgraphs, {weights / "kernel", width, false, layer.norm, settings, edge_state}, z,
             static_cast<size_t>(settings.integer("inner-layers", 1, most_inner_layers)));

  const auto encoded = [&](const Scope& own) {
    const NodeValue dense = relu(normalised(own / "norm", (own / "lin").project(z, width), layer.norm));
    return plus ? dense * sigmoid((own / "gate").project(distance, width, Start::unit)) : dense;
  };
  NodeValue centroid = (weights / "centroid" / "lin").project(subgraphs.centroid(z), width);
  if (plus) centroid = centroid * sigmoid((weights / "centroid").tensor("gate", {width}));
  const NodeValue subgraph = subgraphs.over_subgraph(encoded(weights / "subgraph"), pooling);
  NodeValue all = subgraphs.propagated(concat(centroid, subgraph));
  if (plus) all = concat(all, subgraphs.context(encoded(weights / "context"), pooling));
  return linear(weights / "fuse", all, layer.width);
}

Model subgraph_model(const std::string& base, const Kernel& kernel, bool plus, Settings defaults) {
  defaults.fill_from({{"hops", "2"},
                      {"inner-layers", "1"},
                      {"subgraph-pooling", "sum"},
                      {"encoder", "true"},
                      {"residual", "true"},
                      {"norm", "batch"},
                      {"head", "mlp"}});
  return {
      .name = base + (plus ? "-ak-plus" : "-ak"),
      .summary = base + " on each node's subgraph" + (plus ? ", with distances and contexts" : ""),
      .layer = [=](const Learner& self, const Layer& layer,
                   NodeValue h) { return subgraph_layer(self, layer, h, kernel, plus); },
      .options = {{"hops", "K", "*-ak: the subgraphs' radius (2; ppgn: 1)"},
                  {"inner-layers", "N", "*-ak: base layers in each outer one (1; ppgn: 2)"},
                  {"subgraph-pooling", "sum|mean", "*-ak: over a subgraph and over contexts (sum)"},
                  {"cover", "R", "*-ak: train on a sample of subgraphs that holds each node R times (3)"},
                  {"roots", "NAME", "*-ak: choose its roots by random, farthest or set-cover (farthest)"}},
      .defaults = std::move(defaults),
      .base = base};
}

NodeValue gin_reading_edges(const Learner& self, const Layer& layer, NodeValue h) {
  return Registry<Model>::get(self.has_edge_features() ? "gine" : "gin").layer(self, layer, h);
}

template <bool plus>
void wrap(Model& model) {
  const bool is_gin = model.base == "gin";
  const bool reads_edges = is_gin || model.reads_edges;
  const bool scales_by_edge_weights = model.scales_by_edge_weights;
  if (is_gin) model.defaults.set("learn-eps", "true");
  model =
      subgraph_model(model.base, stack_of(is_gin ? gin_reading_edges : model.layer), plus, model.defaults);
  model.reads_edges = reads_edges;
  model.scales_by_edge_weights = scales_by_edge_weights;
}

Model over_ppgn(bool plus) {
  const auto kernel = [](const Subgraphs& subgraphs, const Layer& layer, NodeValue z, size_t depth) {
    return ppgn(subgraphs.pairs(), layer, z, depth);
  };
  return subgraph_model(
      "ppgn", kernel, plus,
      {{"hops", "1"}, {"inner-layers", "2"}, {"layers", "2"}, {"hidden", "32"}, {"refresh-norms", "yes"}});
}

const Register<Wrapper> plain_entry({.name = "ak", .wrap = wrap<false>, .bases = {"gcn", "gin", "pna"}});
const Register<Wrapper> plus_entry({.name = "ak-plus", .wrap = wrap<true>, .bases = {"gcn", "gin", "pna"}});
const Register<Model> ppgn_entry(over_ppgn(false));
const Register<Model> ppgn_plus_entry(over_ppgn(true));

}  // namespace
}  // namespace lockstep
