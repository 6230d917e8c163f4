#include "experiments/cli/phases.hpp"
#include "experiments/laboratory/answer_file.hpp"
#include "experiments/laboratory/conditions.hpp"
#include "experiments/recipes/recipe_views.hpp"
#include "experiments/recipes/teacher.hpp"
#include "experiments/tasks/rewired_input.hpp"
#include "experiments/training/held_out.hpp"
#include "models/recipes/importance.hpp"
#include "partitions/io/output_file.hpp"

namespace lockstep {
namespace {

const std::vector<std::string> prunings{"none", "lossless", "10", "20", "30", "40",
                                        "50",   "60",       "70", "80", "90"};

Settings explainable_settings(const TensorFile& file) {
  Settings settings = saved_architecture(file).value_or(Settings());
  if (settings.text_or("model", "") != "graphchef") {
    throw InputError("{} holds {}; explain needs the categorical states of `train graphchef`", file.label,
                     settings.has("model") ? "a " + in_quotes(settings.text("model")) : "no lockstep model");
  }
  if (objective_of(settings) != Objective::classification)
    throw InputError("{} is for {}, and a recipe only gives classes", file.label, settings.text("objective"));
  if (is_rewired(settings))
    throw InputError("{} was trained with --rewire; train on the graph that `rewire` writes instead",
                     file.label);
  return settings;
}

/// Generated data and splits follow the seed, so only the training's own gives the examples that it held out.
Dataset training_data(Invocation& invocation, const TensorFile& file) {
  const TrainedOn trained = TrainedOn::of(file);
  if (invocation.settings.has("seed") && invocation.seed() != trained.seed)
    log_note(
        fmt::format("--seed has no effect: the data and its split follow the training's, {}", trained.seed));
  invocation.settings.set("seed", std::to_string(trained.seed));
  Dataset data = invocation.load("data", false);
  if (!trained.matches_data(data)) {
    throw InputError(
        "{} is not the data that {} was trained on, so its test examples are not known; for other data, "
        "--save the recipe and `run` it",
        data.label, file.label);
  }
  return data;
}

/// A recipe for each of `prunings`.
std::vector<Recipe> recipes_by_pruning(Teacher& teacher, size_t most_leaves) {
  const RecipeInput& input = teacher.input();
  const Grader grader = [&](const Array<uint32_t>& answers) { return teacher.grade(answers); };
  const Recipe distilled = distil(teacher.outline().recipe, input, teacher.lessons(), most_leaves);
  std::vector<Recipe> recipes{
      refit_output_tree(distilled, input, teacher.list_training_labels(), most_leaves, grader)};
  recipes.push_back(pruned_losslessly(recipes.back(), input, grader));
  const int64_t all = recipes.back().decision_nodes();
  for (int64_t tenths = 9; tenths > 0; --tenths)
    recipes.push_back(pruned_to((all * tenths + 9) / 10, recipes.back(), input, grader));
  for (Recipe& recipe : recipes) recipe = finished(std::move(recipe), input);
  return recipes;
}

/// By example: 1 for the answer that `node` is given, or for all answers if it is `no_node`.
Array<double> weights_of_answers(const RecipeInput& input, GlobalId node) {
  Array<double> weights(input.examples(), 1);
  if (node == no_node) return weights;
  Array<int64_t> asked(input.share.owned);
  std::ranges::transform(input.share.owned_ids(), asked.begin(),
                         [&](GlobalId id) { return id == node ? 1 : 0; });
  if (input.census) {
    const Array<int64_t> counts =
        input.census->count(1, 2, [&](size_t row, size_t /*layer*/) { return asked[row]; });
    for (size_t graph = 0; graph < weights.size(); ++graph)
      weights[graph] = static_cast<double>(counts[2 * graph + 1]);
    return weights;
  }
  return {asked.begin(), asked.end()};
}

Json explain(Invocation& invocation) {
  const Communicator& comm = invocation.comm;
  Settings& given = invocation.settings;
  given.fill_from({{"prune", "lossless"}, {"max-leaves", "100"}});
  const size_t pruning = given.index_of("prune", prunings);
  const auto most_leaves = static_cast<size_t>(given.integer("max-leaves", 1, most_tree_leaves));
  if (given.has("node") && !given.has("importance")) throw InputError("--node needs --importance FILE");

  Phases phases(invocation);
  TensorFile file = TensorFile::read(comm, given.text("weights"));
  Settings settings = explainable_settings(file);
  if (given.has("feature-names")) settings.set("display-names", given.text("feature-names"));
  Dataset data = training_data(invocation, file);
  const NodeNames names = data.graph.names;
  const GlobalId asked = given.has("node") ? find_node(data.graph, given.text("node"), "explained") : no_node;
  Teacher teacher(std::move(data), std::move(file), std::move(settings), invocation.partition_options());
  const RecipeInput& input = teacher.input();
  phases.end("load");

  const std::vector<Recipe> recipes = recipes_by_pruning(teacher, most_leaves);
  Json levels;
  for (size_t level = 0; level < recipes.size(); ++level) {
    const Array<uint32_t> answers = Evaluation(input, recipes[level]).answers();
    levels.push_back({{"prune", prunings[level]},
                      {"decision_nodes", recipes[level].decision_nodes()},
                      {"train_metric", teacher.metric(Role::train, answers)},
                      {"valid_metric", teacher.metric(Role::valid, answers)}});
  }
  NamedRecipe named = teacher.outline();
  named.recipe = recipes[pruning];
  const Array<uint32_t> answers = Evaluation(input, named.recipe).answers();
  const Answer outputs = input.by_node(answers);
  phases.end("explain");

  if (given.has("save")) write_recipe(comm, named, given.text("save"));
  if (given.has("draw")) write_file(comm, given.text("draw"), recipe_drawing(named));
  if (given.has("output")) write_answer(input.share, names, outputs, given.text("output"));
  if (given.has("importance")) {
    write_answer(input.share, names, node_importance(named.recipe, input, weights_of_answers(input, asked)),
                 given.text("importance"));
  }
  Json result{{"recipe", recipe_text(named)},
              {"pruning", levels},
              {"metric", teacher.metric_name()},
              {"network_test_metric", teacher.metric(Role::test)},
              {"test_metric", teacher.metric(Role::test, answers)},
              {"decision_nodes", named.recipe.decision_nodes()},
              {"layers", named.recipe.layers()},
              {"digest", fmt::format("{:016x}", digest_of(input.share, outputs))}};
  result.update(phases.fields());
  return result;
}

Options explain_options() {
  Options options{
      {"weights", "FILE", "saved by `train graphchef`"},
      {"data", "DATA", "what they were trained on"},
      {"prune", "LEVEL",
       "none, lossless, or then a further 10, 20, ... 90 percent of the decisions (lossless)"},
      {"max-leaves", "N", "of each tree before pruning (100)"},
      {"feature-names", "A,B,...", "what the recipe calls the features"},
      make_output_file_option("save", ".json", "write the recipe as .json, for `run`"),
      make_output_file_option("draw", ".svg", "draw it as .svg"),
      make_output_file_option("output", answer_suffixes,
                              "write its answers as `run` does, as .csv, .tsv or .npy"),
      make_output_file_option("importance", answer_suffixes,
                              "write how much the answers owe to each node, as .csv, .tsv or .npy"),
      {"node", "NODE", "the importance for this node's answer alone, or its graph's"}};
  append(options, data_set_options());
  return with_reading_options(options);
}

const Register<Command> explain_command(
    {"explain",
     "Distil a trained graphchef into decision trees: a recipe to read, and for `run`",
     "lockstep train graphchef --data tree-cycles --save chef.safetensors\n"
     "lockstep explain --weights chef.safetensors --data tree-cycles --save recipe.json --draw recipe.svg",
     {},
     explain_options(),
     explain});

}  // namespace
}  // namespace lockstep
