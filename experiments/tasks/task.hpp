#pragma once

#include <functional>
#include <memory>

#include "experiments/tasks/examples.hpp"
#include "experiments/tasks/feature_coding.hpp"
#include "experiments/tasks/node_ids.hpp"
#include "models/learned/model.hpp"
#include "partitions/partitioners/partitioner.hpp"

namespace lockstep {

Subject subject_of(const Settings& settings);

/// Which examples predictions are wanted for. The held-out ones are those of validation and test.
enum class Coverage { validation, held_out, everything };

inline bool covers(Coverage coverage, Role role) {
  return coverage == Coverage::everything || role == Role::valid ||
         (coverage == Coverage::held_out && role == Role::test);
}

/// A data set, partitioned and ready for a learned program. All members that visit scenes are collective.
class Task {
 public:
  using Visit = std::function<void(Scene&)>;

  /// Collective. For `training` it reads the labels and completes `settings` with what it finds in the data;
  /// otherwise `settings` are those saved with the weights.
  static std::unique_ptr<Task> of(Dataset data, Settings& settings, const PartitionOptions& partition,
                                  bool training);

  Task(const Task&) = delete;
  Task& operator=(const Task&) = delete;
  virtual ~Task() = default;

  const Share& share() const { return share_; }
  /// What it cost to rewire the graph, if the model asks for that.
  const Ledger& rewiring() const { return rewiring_; }
  const DataShape& shape() const { return shape_; }
  const Examples& examples() const { return examples_; }
  /// Which of `examples` a row of a prediction is about.
  virtual size_t example_at(const Rows& /*rows*/, size_t row) const { return row; }
  /// How many rows a prediction has over all ranks; a row's key is its place among them.
  int64_t prediction_rows() const { return prediction_rows_; }

  virtual void choose_split(const SplitChoice& choice, uint64_t seed);
  /// Collective, straight after `choose_split`: changes the training labels.
  void relabel(const Examples::Relabel& change);
  /// In a collection, the graphs with training examples, and a batch of any of them. None on one graph.
  virtual std::span<const size_t> training_graphs() const { return {}; }
  virtual void visit_graphs(std::span<const size_t> /*graphs*/, const Visit& /*visit*/) {}
  /// One epoch, whose shuffling `key` keys.
  virtual void for_each_training_scene(uint64_t /*key*/, const Visit& visit) { visit(scene_); }
  /// Scenes that hold at least those examples, each once.
  virtual void for_each_scene(Coverage /*coverage*/, const Visit& visit) { visit(scene_); }

  /// Whether its training scenes weigh their ports, as sampled_ports.hpp says, and their losses.
  virtual bool weighs_ports() const { return false; }
  /// Collective: if the training steps were samples of the graph, their mean number and sizes.
  virtual std::map<std::string, double> step_sizes() const { return {}; }

 protected:
  Task() = default;
  /// Collective: partitions the graph and gives `scene_` its inputs.
  void distribute(Dataset& data, Settings& settings, const PartitionOptions& partition, bool training);
  void add_targets(Scene& scene) const;
  /// Collective: the examples become this rank's nodes.
  void take_node_examples(const Dataset& data, Settings& settings);

  Share share_;
  Scene scene_{share_};
  DataShape shape_;
  Ledger rewiring_;
  Examples examples_;
  Array<float> hints_;  // a row for each example
  size_t hint_width_ = 0;
  NodeIds node_ids_;
  int64_t prediction_rows_ = 0;
  std::vector<double> class_weights_;
};

// For Task::of.
std::unique_ptr<Task> graph_task(Dataset& data, Settings& settings, const PartitionOptions& partition,
                                 bool training);
std::unique_ptr<Task> pair_task(Dataset& data, Settings& settings, const PartitionOptions& partition,
                                bool training);
std::unique_ptr<Task> sampled_task(Dataset& data, Settings& settings, const PartitionOptions& partition);

}  // namespace lockstep
