#include "experiments/recipes/recipe_run.hpp"

#include <cmath>
#include <filesystem>

#include "experiments/data/unicode.hpp"
#include "experiments/tasks/feature_coding.hpp"
#include "runtime/training/tensor_file.hpp"

namespace lockstep {

RecipeInput recipe_input(const NamedRecipe& named, Dataset& data, const Share& share) {
  RecipeInput input{share, code_features(data, share, named.coding).of_nodes, {}};
  if (!named.recipe.labels_graphs) return input;
  const Table<int64_t>& graph_of = data.graph.graph_of;
  input.census.emplace(
      share.comm,
      graph_of.empty() ? Array<int64_t>(share.owned, 0) : graph_of.fetch(share.comm, share.owned_ids()),
      data.graph.graph_count);
  return input;
}

namespace {

class RecipeRun {
 public:
  RecipeRun(NamedRecipe named, std::string path) : named_(std::move(named)), path_(std::move(path)) {}

  const Recipe& recipe() const { return named_.recipe; }
  void take_data(Dataset& data, const Table<double>& inputs, const Share& share);
  Outcome run(const Wiring& wiring, const Question& question) const;
  Verdict check(const Question& question, const Answer& answer) const;

 private:
  void take_labels(const Dataset& data);

  NamedRecipe named_;
  std::string path_;
  std::optional<RecipeInput> input_;
  Array<std::pair<size_t, size_t>> labelled_;  // examples and their classes
};

void RecipeRun::take_data(Dataset& data, const Table<double>& inputs, const Share& share) {
  if (!inputs.empty()) {
    data.node_features.categories = Table<int64_t>();
    data.node_features.numbers = inputs.as<float>();
    data.defaults.set("feature-names", "");
  }
  if (named_.recipe.features > 0 && named_.coding.text("inputs") != "degree" && data.node_features.empty()) {
    throw InputError("{} reads features, and {} has none; give {}", path_, data.label,
                     named_.recipe.features == 1 ? "--inputs" : "--features");
  }
  input_.emplace(recipe_input(named_, data, share));
  if (data.labels.width == 1 && data.labels_graphs == named_.recipe.labels_graphs) take_labels(data);
}

/// Classes are matched by name, since this data may lack some of the recipe's.
void RecipeRun::take_labels(const Dataset& data) {
  const Communicator& comm = input_->share.comm;
  const Array<float> labels = input_->census ? data.labels.recut(comm, input_->census->graphs()).values
                                             : data.labels.fetch(comm, input_->share.owned_ids());
  const std::vector<std::string>& classes = named_.class_names;
  std::map<float, size_t> class_of;
  for (size_t example = 0; example < labels.size(); ++example) {
    const float label = labels[example];
    if (std::isnan(label)) continue;
    const auto [entry, is_new] = class_of.try_emplace(label);
    if (is_new) {
      const std::string name = data.class_names.empty() ? fmt::format("{}", double{label})
                                                        : data.class_names.at(static_cast<size_t>(label));
      entry->second = std::ranges::find(classes, as_utf8(name), normalize_text) - classes.begin();
    }
    const bool marks_no_label = label == -1 && data.minus_one_is_missing && entry->second == classes.size();
    if (!marks_no_label) labelled_.emplace_back(example, entry->second);
  }
}

Outcome RecipeRun::run(const Wiring& wiring, const Question& question) const {
  return run_recipe(named_.recipe, *input_, wiring, question.options);
}

Verdict RecipeRun::check(const Question& question, const Answer& answer) const {
  const Share& share = question.share;
  const auto& outputs = std::get<Array<int64_t>>(answer);
  const Array<int64_t> expected = input_->by_node(Evaluation(*input_, named_.recipe).answers());
  Verdict verdict = judge_nodes(share, [&](LocalId node) {
    return outputs[node] == expected[node] ? nullptr : "its class is not the one that the recipe gives";
  });
  const auto labelled = static_cast<double>(share.comm.sum(labelled_.size()));
  if (labelled == 0) return verdict;
  const Array<int64_t> given = input_->census ? input_->census->common(outputs) : outputs;
  const int64_t right = std::ranges::count_if(
      labelled_, [&](const auto& example) { return std::cmp_equal(given[example.first], example.second); });
  verdict.figures = {{"accuracy", static_cast<double>(share.comm.sum(right)) / labelled}};
  return verdict;
}

}  // namespace

Runnable find_runnable(const Communicator& comm, const std::string& name) {
  std::error_code unreadable;
  const bool is_path = name.find_first_of("./") != std::string::npos;
  if (Registry<Algorithm>::has(name) ||
      (!is_path && !comm.any(std::filesystem::is_regular_file(name, unreadable))))
    return {Registry<Algorithm>::get(name)};
  const auto state = std::make_shared<RecipeRun>(read_recipe(comm, name), name);
  return {{.name = name,
           .declaration = declaration_of(state->recipe()),
           .outputs_one_number = true,
           .round_cap = [](int64_t /*nodes*/) { return int64_t{most_recipe_layers}; },
           .run = std::bind_front(&RecipeRun::run, state),
           .check = std::bind_front(&RecipeRun::check, state)},
          std::bind_front(&RecipeRun::take_data, state)};
}

}  // namespace lockstep
