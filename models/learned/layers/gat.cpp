// Graph attention (Velickovic et al. 2018). For each head, with z = h W,
//   h'(v) = sum over u in N(v) + v of softmax_u(LeakyReLU(a . z(u) + a' . z(v))) z(u) + b.
// Heads are concatenated, and in an output layer averaged. One round, carrying z and a . z.
#include "models/learned/layers/messages.hpp"
#include "models/learned/model.hpp"

namespace lockstep {
namespace {

NodeValue gat(const Learner& self, const Layer& layer, NodeValue h) {
  const bool averages = layer.is_output && layer.settings.integer("output-heads", 0) > 0;
  const auto heads =
      static_cast<size_t>(layer.settings.integer(averages ? "output-heads" : "heads", 1, 1024));
  if (!averages && layer.width % heads != 0)
    throw InputError("a layer's width of {} is not a multiple of --heads {}", layer.width, heads);
  const size_t each = averages ? layer.width : layer.width / heads;
  const auto thinning = static_cast<float>(layer.settings.real("attention-dropout", 0, 1));

  const NodeValue z = (layer.weights / "lin").project(h, heads * each, Start::glorot);
  const auto score = [&](const char* name) {
    const float spread = std::sqrt(6 / static_cast<float>(heads + each));
    return sum_columns(z * layer.weights.tensor(name, {1, heads, each}, 0, spread), heads);
  };
  const PortValue sender_scores = self.broadcast(score("att_src"), Hearing::with_itself);
  const PortValue attention = dropout(softmax(leaky_relu(sender_scores + score("att_dst"), 0.2F)), thinning);
  const NodeValue all_heads = apply_aggr(
      layer.settings, "sum", attention * self.broadcast(dropout(z, thinning), Hearing::with_itself));

  NodeValue result = slice(all_heads, 0, layer.width);
  if (averages && heads > 1) {
    for (size_t head = 1; head < heads; ++head) result = result + slice(all_heads, head * each, each);
    result = 1 / static_cast<float>(heads) * result;
  }
  return result + layer.weights.tensor("bias", {layer.width});
}

const Register<Model> gat_model(
    {.name = "gat",
     .summary = "graph attention",
     .layer = gat,
     .options = {{"heads", "N", "gat: heads, which share --hidden"},
                 {"output-heads", "N", "gat: averaged heads of the output layer"},
                 {"attention-dropout", "P", "gat: on attention and on messages"},
                 make_aggr_option()},
     .defaults = {{"heads", "8"}, {"output-heads", "1"}, {"attention-dropout", "0"}},
     .defaults_on_one_graph = {{"activation", "elu"},
                               {"dropout", "0.6"},
                               {"attention-dropout", "0.6"},
                               {"lr", "0.005"},
                               {"epochs", "1000"}},
     .reads_edges = false});

}  // namespace
}  // namespace lockstep
