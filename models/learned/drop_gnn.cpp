// DropGNN (Papp, Martinkus, Faber and Wattenhofer 2021) around any layer. The stack runs r times at once, as
// lanes of one message. In each run every node drops out with probability p, by its own coin, in inference
// too; then it merges its r states of each layer for the head. The layers' rounds, with r times their bits.
// A blanked node only loses its input. A removed one is not there at all, and says so in a round of set-up.
#include <algorithm>
#include <cmath>
#include <numbers>

#include "models/learned/stack.hpp"
#include "runtime/learned/runs.hpp"

namespace lockstep {
namespace {

/// The setting's value, which must be below 1.
float fraction(const Settings& settings, const std::string& key, const char* otherwise) {
  const auto value = static_cast<float>(settings.real(key, 0, 1));
  if (value == 1) throw InputError("--{} must be below 1, or {}", key, otherwise);
  return value;
}

/// Linear heads of their own on each single run, so that every run learns to be of use.
NodeValue predictions_of_runs(const Stack& stack, Runs& runs, const std::vector<NodeValue>& states) {
  if (stack.has_head("none")) return states.back();
  const Scope weights = stack.weights / "auxiliary";
  if (!stack.has_head("per-layer")) return linear(weights, states.back(), stack.outputs);
  NodeValue total = linear(weights / 0, states[0], stack.outputs);
  for (size_t i = 1; i < states.size(); ++i)
    total = runs.next_round(total).second + (weights / i).project(states[i], stack.outputs);
  return total;
}

ModelOutput drop_gnn(const Stack& stack, const LayerCode& layer, bool single_round) {
  const Settings& settings = stack.settings;
  const auto runs = Runs::of(
      stack.self, {.count = static_cast<size_t>(settings.integer("runs", 1, Runs::most)),
                   .probability = fraction(settings, "drop-probability", "no node takes part in any run"),
                   .dropping = static_cast<Dropping>(settings.index_of("drop-mode", {"blank", "remove"})),
                   .goes_round_by_round = single_round && stack.only_maps_states()});
  const std::vector<NodeValue> states =
      stack.states([&](NodeValue h) { return runs->next_round(h); }, layer, runs->start(stack.input()));
  const auto pooling = static_cast<Pooling>(settings.index_of("run-aggregation", {"sum", "mean", "max"}));
  std::vector<NodeValue> at_node = states;
  for (NodeValue& state : at_node) state = runs->pool(state, pooling);
  ModelOutput output = stack.predict(at_node);

  if (stack.subject != Subject::node && stack.subject != Subject::graph) return output;
  output.auxiliary_share = fraction(settings, "auxiliary-share", "the head is not trained");
  if (output.auxiliary_share == 0) return output;
  // Inference makes the same weights, so that one file serves both.
  const NodeValue each = runs->side_by_side(predictions_of_runs(stack, *runs, states));
  if (stack.self.is_training())
    output.auxiliary = (stack.subject == Subject::graph ? stack.readout(each).operation() : each.operation());
  return output;
}

/// If a node sees g others, a run drops exactly a given one of them with probability p (1 - p)^g. That is
/// greatest, about 1 / (e (g + 1)), at p = 1 / (g + 1). Twice that p loses a quarter of it and gains half as
/// many runs again that drop two, which some graphs need. To see every single dropout takes a factor of
/// ln(g + 1) more runs than to see a given one.
void fit_to_what_a_node_sees(Settings& settings, const DataSizes& data) {
  constexpr double fewest_seen = 8;
  constexpr double most_seen = 63;  // on a large graph it is the layers that limit the view
  constexpr double most_default_runs = 100;
  const double mean_size = static_cast<double>(data.nodes) / static_cast<double>(data.graphs);
  const double nodes = 1 + std::clamp(mean_size, fewest_seen, most_seen);
  const double runs = std::min(most_default_runs, std::numbers::e * nodes * std::log(nodes));
  settings.fill_from(
      {{"drop-probability", fmt::format("{:.4}", 2 / nodes)}, {"runs", fmt::format("{:.0f}", runs)}});
}

void wrap_in_runs(Model& model) {
  model.name = "drop-" + model.base;
  model.summary = "DropGNN over " + model.base;
  model.architecture = [layer = model.layer, single = model.single_round](const Stack& stack) {
    return drop_gnn(stack, layer, single);
  };
  model.options.insert(
      model.options.end(),
      {{"runs", "N", "drop-*: how many runs (from the graphs' size, at most 100)"},
       {"drop-probability", "P", "drop-*: of a node in a run (2 / (1 + nodes per graph))"},
       {"drop-mode", "blank|remove", "drop-*: a dropped node loses its input, or is left out (blank)"},
       {"run-aggregation", "mean|sum|max", "drop-*: how a node merges its runs (mean)"},
       {"auxiliary-share", "X", "drop-*: the single runs' share of the loss (0.25)"}});
  model.defaults.fill_from(
      {{"drop-mode", "blank"}, {"run-aggregation", "mean"}, {"auxiliary-share", "0.25"}});
  model.fit_to_data = [of_base = model.fit_to_data](Settings& settings, const DataSizes& data) {
    if (of_base) of_base(settings, data);
    fit_to_what_a_node_sees(settings, data);
  };
}

const Register<Wrapper> drop_gnn_wrapper({.name = "drop", .wrap = wrap_in_runs});

}  // namespace
}  // namespace lockstep
