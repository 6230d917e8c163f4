#pragma once

#include "experiments/recipes/recipe_file.hpp"
#include "experiments/training/network.hpp"
#include "models/recipes/distillation.hpp"

namespace lockstep {

/// A trained GraphChef on its data and its split: what a recipe learns from, and is scored against. Answers
/// are by example of `input()`. The constructor, `lessons`, `metric` and `grade` are collective.
class Teacher {
 public:
  /// `settings` are those saved with the weights, and `partition.seed` is the training's.
  Teacher(Dataset data, TensorFile weights, Settings settings, const PartitionOptions& partition);
  Teacher(const Teacher&) = delete;
  Teacher& operator=(const Teacher&) = delete;

  const std::string& metric_name() const { return settings_.text("metric"); }
  /// Its sizes and names, without trees.
  const NamedRecipe& outline() const { return outline_; }
  const RecipeInput& input() const { return *input_; }

  /// The network's states at the nodes that were not held out, and its answers to the training examples.
  Lessons lessons();
  /// The labels of this rank's training examples.
  Array<Lesson> list_training_labels() const;
  /// The training's metric, of the network or of other answers.
  double metric(Role role) const { return metric(role, logits_); }
  double metric(Role role, const Array<uint32_t>& answers) const;
  /// Accuracy, or balanced accuracy if the training had another metric. It never looks at a test example.
  Grade grade(const Array<uint32_t>& answers) const;

 private:
  size_t example_of(size_t row) const {
    return row + (input_->census ? input_->census->graphs().begin() : 0);
  }
  Role role_of(size_t row) const { return task_->examples().role(example_of(row)); }
  double metric(Role role, const Array<float>& logits) const;
  void predict();
  void list_graded();

  struct Graded {
    size_t row;
    uint32_t label;
    uint32_t group;  // its class among the training examples', or after those among the validation examples'
  };

  Settings settings_;
  NamedRecipe outline_;
  std::unique_ptr<Task> task_;
  std::optional<LearnedNetwork> network_;
  std::optional<RecipeInput> input_;
  Array<float> logits_;
  Array<Graded> graded_;
  std::vector<int64_t> group_sizes_;
};

}  // namespace lockstep
