#pragma once

#include "experiments/training/training_state.hpp"

namespace lockstep {

/// What the options of `train` say about steps, about when a run ends, and about which epoch is tested.
struct Protocol {
  /// `metrics` are those that suit the task.
  Protocol(const Settings& settings, const std::vector<std::string>& metrics);

  Optimiser::Options optimiser;
  RateSchedule schedule;
  int64_t folds;  // 0 without cross-validation
  int64_t runs;   // one for each seed and fold
  int64_t patience;
  double enough_loss;
  std::string metric;
  std::string picker;  // the validation score that picks the epoch

  bool ends(const RunRecord& run) const;
  /// Whether the run's last validation score is its best so far.
  bool improves(const RunRecord& run) const;
};

}  // namespace lockstep
