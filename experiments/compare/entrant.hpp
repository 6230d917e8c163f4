#pragma once

#include "experiments/compare/instance.hpp"
#include "runtime/training/tensor_file.hpp"

namespace lockstep {

/// What one program did on one instance.
struct Attempt {
  std::optional<Answer> answer = {};  // none if it did not finish
  Ledger ledger = {};
  double seconds = 0;
};

/// Collective.
Attempt attempt_of(const Algorithm& algorithm, const Instance& instance);

/// A trained program, which runs on instances of any size.
class LearnedEntrant {
 public:
  /// Refuses weights that were not trained on that problem. It gives up on an instance after `most_work`.
  LearnedEntrant(const Challenge& challenge, TensorFile weights, int64_t most_work);

  const std::string& model() const { return settings_.text("model"); }
  /// What it learned from, and on how many nodes at most.
  std::string training() const;
  std::string stopping_rule() const;
  /// Whether its budget alone, on that graph, could take more than the limit on work.
  bool is_too_slow_for(const GraphFacts& graph) const;

  /// Collective. The answer has the form of `like`.
  Attempt attempt(Instance& instance, const Answer& like, uint64_t seed) const;

 private:
  TensorFile weights_;
  Settings settings_;
  bool may_have_no_answer_;
};

}  // namespace lockstep
