#pragma once

#include "experiments/tasks/task.hpp"
#include "runtime/training/program.hpp"
#include "runtime/training/tensor_file.hpp"

namespace lockstep {

/// A model with its weights, compiled for one task.
class LearnedNetwork {
 public:
  using Visit = std::function<void(const Rows&, Tile values)>;

  /// `settings` are complete, and outlive it.
  LearnedNetwork(Task& task, const Settings& settings);

  Weights weights{0};
  uint64_t seed = 0;  // of the coins that predictions toss

  Differentiator differentiator() { return compile_loss(settings_, Differentiator::Passes::both); }
  /// The same with `TraceOptions::exact_sums`.
  Differentiator compile_exact_step() { return compile_loss(settings_, Differentiator::Passes::both, true); }
  /// The training loss with all dropout off, and no gradient.
  Differentiator loss_without_dropout();
  /// Collective: visits the predictions on each of the task's scenes.
  void predict(Coverage coverage, const Visit& visit);
  /// Collective: the same for all the data, returning what that forward pass costs as written.
  Trace::Cost predict_and_count(const Visit& visit);

  /// The weights under PyTorch Geometric's names, with the architecture.
  TensorFile saved() const;
  void load(TensorFile file);

 private:
  void predict_on(Scene& scene, const Visit& visit);
  TraceOptions trace_options(bool training) const;
  Differentiator compile_loss(const Settings& settings, Differentiator::Passes passes,
                              bool exact_sums = false);

  Task& task_;
  const Settings& settings_;
  Settings without_dropout_;
  BufferPool pool_;
  Predictor predictor_;
};

/// The settings that saved weights were trained with, or nothing if lockstep did not write the file.
std::optional<Settings> saved_architecture(const TensorFile& file);

}  // namespace lockstep
