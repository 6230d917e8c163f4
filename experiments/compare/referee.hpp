#pragma once

#include "experiments/compare/entrant.hpp"

namespace lockstep {

/// Sums over one program's attempts.
struct Scorecard {
  double attempts = 0;
  double finished = 0;
  double valid = 0;
  double nodes = 0;
  double right_nodes = 0;
  double unanswered_nodes = 0;  // with no finite output where the reference has one
  double quality_numerator = 0;
  double quality_denominator = 0;
  Ledger ledger = {};
  double seconds = 0;

  Scorecard& operator+=(const Scorecard& other);
  double quality() const { return quality_numerator / quality_denominator; }
};

/// Judges all programs' attempts at one instance alike.
class Referee {
 public:
  /// Collective. `reference` is the first designed program's attempt, which must satisfy the checker.
  Referee(const Challenge& challenge, const Instance& instance, const Attempt& reference);

  const Answer& reference() const { return reference_; }
  /// What `Scorecard::quality` means.
  std::string quality_name() const;
  /// Collective.
  Scorecard judge(const Attempt& attempt) const;

 private:
  Verdict verdict_on(const Answer& answer) const;
  void compare_with_reference(const Answer& answer, Scorecard& card) const;

  const Challenge& challenge_;
  const Instance& instance_;
  Answer reference_;
  Array<double> right_;
  Verdict reference_verdict_;
};

}  // namespace lockstep
