#include "models/learned/stack.hpp"

#include "models/learned/activation.hpp"
#include "models/learned/augmentation.hpp"
#include "runtime/learned/complete_graph.hpp"

namespace lockstep {
namespace {

constexpr int64_t most_layers = 10'000;
constexpr int64_t most_width = 1 << 16;

/// In the last of `layers` uses, a node hears its whole graph (Alon and Yahav 2021).
LayerCode fully_adjacent_at_last(const LayerCode& layer, size_t layers) {
  return [&layer, left = layers](const Learner& self, const Layer& place, NodeValue h) mutable {
    if (--left > 0) return layer(self, place, h);
    const Learner everyone = complete_graph(self);
    place.edge_state.reset();
    return sum(everyone.at_host(layer(everyone, place, everyone.from_host(h))));
  };
}

}  // namespace

size_t Stack::hidden() const { return settings.integer("hidden", 1, most_width); }
size_t Stack::layers() const { return settings.integer("layers", 1, most_layers); }
Norm Stack::norm() const {
  return static_cast<Norm>(
      settings.index_of("norm", {"none", "batch", "layer", "graph-layer", "instance", "graph"}));
}
float Stack::dropout_rate() const { return static_cast<float>(settings.real("dropout", 0, 1)); }
bool Stack::has_head(std::string_view name) const {
  return settings.choice("head", {"none", "linear", "mlp", "per-layer"}) == name;
}

ModelOutput Stack::run(const Model& model) const {
  const bool fully_adjacent = settings.flag("fully-adjacent");
  if (fully_adjacent && !model.is_plain_layer())
    throw InputError("--fully-adjacent is for a plain stack of layers, which {} is not", model.name);
  if (!model.architecture)
    return predict(
        states(self, fully_adjacent ? fully_adjacent_at_last(model.layer, layers()) : model.layer, input()));
  const ModelOutput output = model.architecture(*this);
  if (augments_ports(settings) && !augmented_a_message_) refuse_port_augmentation(settings, model.name);
  return output;
}

NodeValue Stack::input() const {
  const NodeValue x =
      dropout(augmented_features(self, settings), static_cast<float>(settings.real("input-dropout", 0, 1)));
  return settings.flag("encoder") ? embedding(weights / "encoder", x, hidden()) : x;
}

std::vector<NodeValue> Stack::states(const Learner& on, const LayerCode& layer, NodeValue h) const {
  return states([&on](NodeValue state) { return std::pair(on, state); }, layer, h);
}

bool Stack::only_maps_states() const {
  return !augments_ports(settings) && (has_head("per-layer") || dropout_rate() == 0 || !self.is_training());
}

std::vector<NodeValue> Stack::states(const BeforeLayer& before_layer, const LayerCode& layer,
                                     NodeValue h) const {
  std::vector<NodeValue> all{h};
  PortAugmentation augmentation(weights / "ports", settings);
  std::optional<PortValue> edge_state;
  for (size_t i = 0; i < layers(); ++i) {
    const auto [on, state] = before_layer(h);
    h = state;
    const bool is_output = has_head("none") && i + 1 == layers();
    NodeValue next = layer(
        augmentation.of(on),
        {weights / "convs" / i, is_output ? head_width() : hidden(), is_output, norm(), settings, edge_state},
        h);
    if (!is_output) {
      next = apply_norm_and_activation(weights / "norms" / i, norm(), settings, "activation", next);
      if (!has_head("per-layer")) next = dropout(next, dropout_rate());
      if (settings.flag("residual") && h.width() == next.width()) next = next + h;
    }
    all.push_back(h = next);
  }
  augmented_a_message_ |= augmentation.was_used();
  return all;
}

/// `pool` takes a state to the rows that are predicted.
template <class Pool>
auto Stack::head(const std::vector<NodeValue>& states, const Pool& pool) const {
  const Scope own = weights / "head";
  if (has_head("none")) return pool(states.back());
  if (has_head("linear")) return linear(own, pool(states.back()), head_width());
  if (has_head("mlp")) return mlp(own, pool(states.back()), hidden(), head_width());
  auto total = dropout(linear(own / 0, pool(states[0]), head_width()), dropout_rate());
  for (size_t i = 1; i < states.size(); ++i)
    total = total + dropout(linear(own / i, pool(states[i]), head_width()), dropout_rate());
  return total;
}

Operation* Stack::predict(const std::vector<NodeValue>& states) const {
  if (watch) watch(states);
  if (subject == Subject::graph) return head(states, [&](NodeValue h) { return readout(h); }).operation();
  const NodeValue result = head(states, [](NodeValue h) { return h; });
  if (!on_pairs()) return result.operation();
  const auto [source, target] = self.pair_ends(result);
  if (self.is_directed())
    return mlp(weights / "pairs", concat(source, target), hidden(), outputs).operation();
  if (subject == Subject::link) return sum_columns(source * target).operation();
  return mlp(weights / "pairs", concat(source * target, source + target), hidden(), outputs).operation();
}

void Stack::require_head() const {
  if (has_head("none")) throw InputError("{} needs a --head", settings.text_or("model", "this model"));
}

NodeValue Stack::activated(NodeValue x) const { return apply_activation(settings, "activation", x); }

GraphValue Stack::readout(NodeValue h) const {
  const std::vector<std::string> names{"sum", "mean", "max", "min"};
  if (settings.choice("readout", names) == "min") return -1.0F * self.readout(-1.0F * h, Pooling::max);
  return self.readout(h, static_cast<Pooling>(settings.index_of("readout", names)));
}

}  // namespace lockstep
