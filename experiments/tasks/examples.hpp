#pragma once

#include "experiments/data/dataset.hpp"

namespace lockstep {

enum class Objective { classification, multi_label, regression };
Objective objective_of(const Settings& settings);

/// Which examples a run trains and tests on.
struct SplitChoice {
  int64_t folds = 0;  // 0: the data's own split, or else 80 / 10 / 10
  int64_t fold = 0;
  bool validates = false;  // with folds: keep a tenth of the rest for validation
};

/// The labelled things that one rank answers for: its nodes, its pairs of nodes, or all graphs.
class Examples {
 public:
  Examples() = default;
  /// `ids` number the examples of all ranks in `comm`. `given` is the data's own split, if `has_split`.
  Examples(const Communicator& comm, Array<int64_t> ids, size_t width, Array<float> labels, Array<Role> given,
           bool has_split);

  /// Collective: works out what kind of labels these are where `settings` do not say, and sets "objective",
  /// "outputs", "metric" and "class-names" there. Classes are numbered from 0 afterwards.
  void interpret(const Dataset& data, Settings& settings);
  /// Collective.
  void split(const SplitChoice& choice, uint64_t seed);

  using Relabel = std::function<void(int64_t id, std::span<float> label)>;
  /// Changes the training examples' labels, until the next split.
  void relabel(const Relabel& change);
  /// Collective: by training example, which of so many seeded shards it is in. The shards are even in size
  /// and in their share of each class.
  Array<int64_t> shards(int64_t count, uint64_t key) const;

  size_t size() const { return ids_.size(); }
  int64_t id(size_t example) const { return ids_[example]; }
  size_t width() const { return width_; }
  Role role(size_t example) const { return roles_.empty() ? Role::none : roles_[example]; }
  std::span<const float> label(size_t example) const { return {labels_.data() + example * width_, width_}; }
  /// Collective.
  int64_t count(Role role) const { return comm_.sum<int64_t>(std::ranges::count(roles_, role)); }
  /// Collective: by class, the weight that gives each an equal share of the training examples' total.
  std::vector<double> balancing_weights() const;

 private:
  bool is_labelled(size_t example) const;
  bool all_labels(bool (*test)(float)) const;
  std::vector<int64_t> distinct_labels() const;
  Objective guess_objective(const Dataset& data) const;
  Array<int64_t> dealing_order(const Array<size_t>& chosen, uint64_t key) const;
  void number_classes(const Dataset& data, Settings& settings);

  Communicator comm_;
  Array<int64_t> ids_;
  size_t width_ = 0;
  Array<float> labels_;
  Array<float> true_labels_;  // while `labels_` are changed
  Array<Role> given_;
  bool has_split_ = false;
  bool stratified_ = false;
  Array<Role> roles_;
};

}  // namespace lockstep
