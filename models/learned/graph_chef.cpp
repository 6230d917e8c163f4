// GraphChef (Mueller, Faber, Martinkus and Wattenhofer 2024). A node is in one of S states, and knows of its
// neighbours only how many are in each, up to b:
//   s^0 = hard(x W),   s^l = hard(norm(MLP(min(b, sum of the neighbours' s^(l-1)) || s^(l-1)))),
//   output = MLP(s^0 || ... || s^L), for a graph of their sums over its nodes.
// hard(z) is the one-hot argmax. In training it is that of z plus Gumbel noise, with the softmax's gradient.
// L rounds of ceil(log2 S) bits.
#include "models/learned/graph_chef.hpp"

#include "models/learned/augmentation.hpp"
#include "models/learned/tuning.hpp"
#include "models/recipes/limits.hpp"
#include "runtime/learned/categories.hpp"

namespace lockstep {
namespace {

NodeValue hard(const Stack& stack, NodeValue scores) {
  const auto noise = static_cast<float>(stack.settings.real("noise", 0, 100));
  const auto temperature = static_cast<float>(stack.settings.real("temperature", 0.01, 100));
  if (!stack.self.is_training()) return one_hot_max(scores);
  if (noise > 0) scores = scores + noise * gumbel_noise(stack.self, scores.width());
  return straight_through(one_hot_max(scores), softmax_columns(1 / temperature * scores));
}

/// The layers' scores are normalised, but these are not: at a linear layer's initial scale the Gumbel noise
/// drowns the features, and a random bias puts all nodes into one state, which has no gradient to leave. The
/// gain does not change the argmax.
NodeValue compute_input_scores(const Stack& stack, size_t state_count) {
  constexpr float gain = 4;
  const Scope weights = stack.weights / "encoder";
  const NodeValue product = weights.project(stack.self.features(), state_count);
  return gain * (product + weights.tensor("bias", {state_count}));
}

ModelOutput graph_chef(const Stack& stack) {
  if (stack.subject != Subject::node && stack.subject != Subject::graph)
    throw InputError("graphchef labels nodes or graphs, not pairs of nodes");
  const std::vector<NodeValue> states = graph_chef_states(stack);
  if (stack.watch) stack.watch(states);
  const NodeValue history = concat(states);
  const auto decoded = [&](auto seen) {
    return mlp(stack.weights / "head", seen, stack.hidden(), stack.outputs, stack.norm()).operation();
  };
  return stack.subject == Subject::node ? decoded(history)
                                        : decoded(stack.self.readout(history, Pooling::sum));
}

const Register<Model> graph_chef_model(
    {.name = "graphchef",
     .summary = "categorical states and counts of them, which `explain` turns into decision trees",
     .architecture = graph_chef,
     .options = {{"states", "S", "graphchef: how many states a node can be in (6)"},
                 {"counts-to", "B", "graphchef: how far a node counts its neighbours in a state (10)"},
                 {"noise", "X", "graphchef: the scale of the Gumbel noise in training (0.5)"},
                 {"temperature", "T", "graphchef: of the softmax that gives the gradient (0.5)"}},
     .defaults = {{"states", "6"},
                  {"counts-to", "10"},
                  {"noise", "0.5"},
                  {"temperature", "0.5"},
                  {"layers", "4"},
                  {"hidden", "16"},
                  {"norm", "batch"},
                  {"normalise", "false"},
                  {"dropout", "0"},
                  {"lr", "0.01"},
                  {"weight-decay", "0"},
                  {"schedule", "constant"},
                  {"epochs", "500"},
                  {"batch-size", "128"},
                  {"select", "loss"}},
     .defaults_on_collections = {{"epochs", "200"}},
     .reads_edges = false});

Register<Tuning> tuned(const std::string& task, const Settings& defaults) {
  return Register<Tuning>({Tuning::name_of("graphchef", task), defaults});
}

[[maybe_unused]] const std::array tunings{
    tuned("infection", {{"layers", "5"}}),
    tuned("negative-evidence", {{"layers", "1"}}),
    tuned("ba-shapes", {{"layers", "5"}, {"epochs", "800"}}),
    tuned("tree-cycles", {{"layers", "5"}, {"states", "5"}}),
    tuned("tree-grid", {{"layers", "5"}, {"states", "5"}}),
    tuned("ba-2motifs", {{"epochs", "50"}}),
};

}  // namespace

std::vector<NodeValue> graph_chef_states(const Stack& stack) {
  const Settings& settings = stack.settings;
  if (is_augmented(settings))
    throw InputError("graphchef is anonymous and without ports, so it takes no --augment");
  const auto width = static_cast<size_t>(settings.integer("states", 2, most_recipe_states));
  const auto layers = static_cast<size_t>(settings.integer("layers", 1, most_recipe_layers));
  const auto cap = static_cast<float>(settings.integer("counts-to", 1, most_recipe_count));

  // Without features all nodes start alike, and noise would only pose as a feature.
  std::vector states{settings.text_or("inputs", "") == "constant"
                         ? one_hot_max(stack.self.zeros(width))
                         : hard(stack, compute_input_scores(stack, width))};
  for (size_t layer = 0; layer < layers; ++layer) {
    const NodeValue heard = sum(broadcast_category(stack.self, states.back()));
    const NodeValue seen = concat(heard - relu(heard + -cap), states.back());
    const NodeValue scores = mlp(stack.weights / "convs" / layer, seen, stack.hidden(), width, stack.norm());
    states.push_back(hard(stack, normalised(stack.weights / "norms" / layer, scores, stack.norm())));
  }
  return states;
}

}  // namespace lockstep
