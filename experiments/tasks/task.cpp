#include "experiments/tasks/task.hpp"

#include <cmath>

#include "experiments/tasks/edge_inputs.hpp"
#include "experiments/tasks/rewired_input.hpp"

namespace lockstep {
namespace {

/// Labelled nodes of one graph, all in every step.
class NodeTask : public Task {
 public:
  NodeTask(Dataset& data, Settings& settings, const PartitionOptions& partition, bool training) {
    distribute(data, settings, partition, training);
    prediction_rows_ = share_.facts.nodes;
    const bool reads_labels = model_of(settings).reads_labels;
    if (!training && !reads_labels) return;
    take_node_examples(data, settings);
    // Predictions must use the split of the training, or test labels would become inputs.
    if (training) settings.set("split-seed", std::to_string(partition.seed));
    examples_.split({}, settings.integer("split-seed", 0));
    scene_.inputs["training labels"] = [this, one_hot = objective_of(settings) == Objective::classification,
                                        width = settings.integer("outputs", 1)](const Rows& /*rows*/) {
      return training_labels(one_hot, width);
    };
  }

 private:
  /// A row for each node, which is 0 where the model must not know the label.
  Array<float> training_labels(bool one_hot, size_t width) const {
    Array<float> values(share_.owned * width, 0);
    for (size_t node = 0; node < share_.owned; ++node) {
      if (examples_.role(node) != Role::train) continue;
      const auto label = examples_.label(node);
      if (one_hot) {
        values[node * width + static_cast<size_t>(label[0])] = 1;
      } else {
        std::ranges::replace_copy_if(
            label, &values[node * width], [](float value) { return std::isnan(value); }, 0.0F);
      }
    }
    return values;
  }
};

}  // namespace

Subject subject_of(const Settings& settings) {
  return static_cast<Subject>(settings.index_of("task", {"node", "graph", "edge", "link"}));
}

std::unique_ptr<Task> Task::of(Dataset data, Settings& settings, const PartitionOptions& partition,
                               bool training) {
  if (training && settings.has("sample")) return sampled_task(data, settings, partition);
  const Subject subject = subject_of(settings);
  const bool reads_labels = model_of(settings).reads_labels;
  if (subject == Subject::node && (reads_labels || data.graph.graph_count <= 1))
    return std::make_unique<NodeTask>(data, settings, partition, training);
  if (reads_labels) throw InputError("{} labels nodes only", settings.text("model"));
  const bool on_pairs = subject == Subject::edge || subject == Subject::link;
  return (on_pairs ? pair_task : graph_task)(data, settings, partition, training);
}

void Task::distribute(Dataset& data, Settings& settings, const PartitionOptions& partition, bool training) {
  if (training) select_edge_inputs(data, settings);
  validate_edge_inputs(data, settings);
  if (is_rewired(settings)) rewiring_ = rewire_input(data.graph, settings, partition.seed);
  if (training) fit_feature_coding(data, settings);
  if (settings.text_or("augment", "") == "ids") node_ids_ = NodeIds(data.graph);
  share_ = partition_and_distribute(data.graph, partition);
  CodedFeatures coded = code_features(data, share_, settings);
  scene_.node_features = std::move(coded.of_nodes);
  scene_.port_features = std::move(coded.of_ports);
  shape_ = coded.shape;
  add_targets(scene_);
}

void Task::add_targets(Scene& scene) const {
  scene.inputs["ids"] = [this](const Rows& rows) {
    Array<float> ids(rows.size());
    std::ranges::transform(rows.keys, ids.begin(), std::cref(node_ids_));
    return ids;
  };
  scene.inputs["targets"] = [this](const Rows& rows) {
    Array<float> targets(rows.size() * examples_.width(), NAN);
    for (size_t row = 0; row < rows.size(); ++row) {
      const size_t example = example_at(rows, row);
      if (examples_.role(example) == Role::train)
        std::ranges::copy(examples_.label(example), &targets[row * examples_.width()]);
    }
    return targets;
  };
  scene.inputs["hints"] = [this](const Rows& rows) {
    Array<float> hints;
    for (size_t row = 0; row < rows.size(); ++row)
      append(hints, std::span(hints_).subspan(example_at(rows, row) * hint_width_, hint_width_));
    return hints;
  };
  scene.inputs["loss weights"] = [this](const Rows& rows) {
    Array<float> weights(rows.size(), 0);
    for (size_t row = 0; row < rows.size(); ++row) {
      const size_t example = example_at(rows, row);
      if (examples_.role(example) == Role::train)
        weights[row] =
            static_cast<float>(class_weights_.at(static_cast<size_t>(examples_.label(example)[0])));
    }
    return weights;
  };
}

void Task::take_node_examples(const Dataset& data, Settings& settings) {
  if (data.labels.empty() || data.labels_graphs)
    throw InputError("{} has no labels on its nodes", data.label);
  const Communicator& comm = share_.comm;
  const auto ids = share_.owned_ids();
  examples_ = Examples(comm, {ids.begin(), ids.end()}, data.labels.width, data.labels.fetch(comm, ids),
                       data.split.empty() ? Array<Role>() : data.split.fetch(comm, ids), !data.split.empty());
  examples_.interpret(data, settings);
  hint_width_ = data.hints.width;
  if (!data.hints.empty()) hints_ = data.hints.fetch(comm, ids);
}

void Task::choose_split(const SplitChoice& choice, uint64_t seed) {
  examples_.split(choice, seed);
  class_weights_ = examples_.balancing_weights();
  scene_.forget("input/");
}

void Task::relabel(const Examples::Relabel& change) {
  examples_.relabel(change);
  class_weights_ = examples_.balancing_weights();
}

}  // namespace lockstep
