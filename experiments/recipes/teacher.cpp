#include "experiments/recipes/teacher.hpp"

#include "experiments/recipes/recipe_run.hpp"
#include "experiments/training/held_out.hpp"
#include "experiments/training/metrics.hpp"
#include "models/learned/graph_chef.hpp"
#include "runtime/kernels/choices.hpp"

namespace lockstep {
namespace {

NamedRecipe outline_of(const Settings& settings) {
  NamedRecipe named{
      {}, node_coding_in(settings), coded_node_names(settings), split(settings.text("class-names"), '\n')};
  named.recipe = {.labels_graphs = subject_of(settings) == Subject::graph,
                  .features = named.feature_names.size(),
                  .states = static_cast<size_t>(settings.integer("states", 2, most_recipe_states)),
                  .classes = static_cast<size_t>(settings.integer("outputs", 2, most_recipe_classes)),
                  .counts_to = static_cast<uint32_t>(settings.integer("counts-to", 1, most_recipe_count))};
  named.class_names.resize(named.recipe.classes);
  const std::string names = settings.text_or("display-names", settings.text_or("feature-names", ""));
  if (names.empty() || settings.text("inputs") != "features") return named;
  named.feature_names = split(names, ',');
  if (named.feature_names.size() != named.recipe.features) {
    throw InputError(
        "--feature-names has {} names, and there are {} features, a category counting as one for each value",
        named.feature_names.size(), named.recipe.features);
  }
  return named;
}

}  // namespace

Teacher::Teacher(Dataset data, TensorFile weights, Settings settings, const PartitionOptions& partition)
    : settings_(std::move(settings)), outline_(outline_of(settings_)) {
  // The task takes the data, and keeps its inputs to itself.
  Dataset inputs{.label = data.label,
                 .graph = {.comm = data.graph.comm,
                           .graph_of = data.graph.graph_of,
                           .graph_count = data.graph.graph_count},
                 .node_features = data.node_features,
                 .defaults = data.defaults};
  task_ = Task::of(std::move(data), settings_, partition, true);
  task_->choose_split(split_choice(settings_, 0), partition.seed);
  input_.emplace(recipe_input(outline_, inputs, task_->share()));
  network_.emplace(*task_, settings_).load(std::move(weights));
  predict();
  list_graded();
}

void Teacher::predict() {
  const Share& share = task_->share();
  Array<int64_t> keys;
  Array<float> values;
  network_->predict(Coverage::everything, [&](const Rows& rows, Tile predicted) {
    append(keys, rows.keys);
    append(values, std::span(predicted.data, predicted.size()));
  });
  Table<float> table = Table<float>::scattered(share.comm, Ranges::even(share.comm, task_->prediction_rows()),
                                               outline_.recipe.classes, keys, values);
  logits_ = input_->census ? std::move(table.values) : table.fetch(share.comm, share.owned_ids());
}

void Teacher::list_graded() {
  const size_t classes = outline_.recipe.classes;
  group_sizes_.assign(2 * classes, 0);
  for (size_t row = 0; row < input_->examples(); ++row) {
    const Role role = role_of(row);
    if (role != Role::train && role != Role::valid) continue;
    const auto label = static_cast<uint32_t>(task_->examples().label(example_of(row))[0]);
    graded_.push_back({row, label, static_cast<uint32_t>(label + (role == Role::valid ? classes : 0))});
    ++group_sizes_[graded_.back().group];
  }
  task_->share().comm.reduce(Reduction::sum, group_sizes_);
}

Lessons Teacher::lessons() {
  const Recipe& recipe = outline_.recipe;
  Array<uint32_t> held_out(input_->examples());
  for (size_t row = 0; row < held_out.size(); ++row)
    held_out[row] = role_of(row) == Role::valid || role_of(row) == Role::test ? 1 : 0;
  const Array<int64_t> is_held_out = input_->by_node(held_out);

  BufferPool pool;
  Predictor tracer(network_->weights, pool, task_->shape(), {},
                   [&](const Learner& self, const Scope& weights) {
                     const Stack stack(self, weights, settings_, subject_of(settings_), recipe.classes);
                     return concat(graph_chef_states(stack)).operation();
                   });
  Scene scene(task_->share());
  scene.node_features = input_->features;
  const Tile states = tracer.run(scene).values;
  Lessons lessons(states.width / recipe.states);
  for (size_t layer = 0; layer < lessons.size(); ++layer) {
    for (size_t node = 0; node < states.rows; ++node) {
      if (is_held_out[node] == 0)
        lessons[layer].push_back({node, static_cast<uint32_t>(kernels::argmax(
                                            {states.row(node) + layer * recipe.states, recipe.states}))});
    }
  }
  lessons.emplace_back();
  for (size_t row = 0; row < input_->examples(); ++row) {
    if (role_of(row) == Role::train)
      lessons.back().push_back(
          {row, static_cast<uint32_t>(kernels::argmax({&logits_[row * recipe.classes], recipe.classes}))});
  }
  return lessons;
}

Array<Lesson> Teacher::list_training_labels() const {
  Array<Lesson> labels;
  for (const Graded& example : graded_) {
    if (role_of(example.row) == Role::train) labels.push_back({example.row, example.label});
  }
  return labels;
}

double Teacher::metric(Role role, const Array<float>& logits) const {
  const size_t classes = outline_.recipe.classes;
  Scores scores(task_->share().comm, Objective::classification, classes);
  for (size_t row = 0; row < input_->examples(); ++row) {
    if (role_of(row) == role) scores.add(&logits[row * classes], task_->examples().label(example_of(row)));
  }
  return scores.metric(metric_name());
}

double Teacher::metric(Role role, const Array<uint32_t>& answers) const {
  Array<float> one_hot(logits_.size(), 0);
  for (size_t row = 0; row < answers.size(); ++row) one_hot[row * outline_.recipe.classes + answers[row]] = 1;
  return metric(role, one_hot);
}

Grade Teacher::grade(const Array<uint32_t>& answers) const {
  std::vector<int64_t> hits(group_sizes_.size(), 0);
  for (const Graded& example : graded_) hits[example.group] += answers[example.row] == example.label ? 1 : 0;
  task_->share().comm.reduce(Reduction::sum, hits);
  const size_t classes = outline_.recipe.classes;
  const auto share_right = [&, balanced = metric_name() != "accuracy"](size_t first) {
    double right = 0;
    double all = 0;
    for (size_t group = first; group < first + classes; ++group) {
      const auto unit = static_cast<double>(balanced ? std::max<int64_t>(1, group_sizes_[group]) : 1);
      right += static_cast<double>(hits[group]) / unit;
      all += static_cast<double>(group_sizes_[group]) / unit;
    }
    return all > 0 ? std::optional(right / all) : std::nullopt;
  };
  const double training = share_right(0).value_or(0);
  return {share_right(classes).value_or(training), training};
}

}  // namespace lockstep
