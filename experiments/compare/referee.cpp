#include "experiments/compare/referee.hpp"

#include <cmath>

namespace lockstep {
namespace {

/// Unbounded. It is the absolute error where `expected` is 0. Where either value is not finite it is 1, which
/// is also the limit for a growing `expected`.
double compute_relative_error(double actual, double expected) {
  if (actual == expected) return 0;
  if (!std::isfinite(actual) || !std::isfinite(expected)) return 1;
  return std::abs(actual - expected) / (expected == 0 ? 1 : std::abs(expected));
}

bool is_within_tolerance(double actual, double expected, double tolerance) {
  return actual == expected ||
         (std::isfinite(expected) && std::abs(actual - expected) <= tolerance * std::abs(expected));
}

double first_figure(const Verdict& verdict) {
  if (verdict.figures.empty()) return NAN;
  return std::visit([](auto figure) { return static_cast<double>(figure); }, verdict.figures.front().second);
}

const Answer& answer_in(const Attempt& reference, const std::string& algorithm) {
  if (!reference.answer) throw RunError("{} did not finish", algorithm);
  return *reference.answer;
}

}  // namespace

Scorecard& Scorecard::operator+=(const Scorecard& other) {
  for (const auto sum : {&Scorecard::attempts, &Scorecard::finished, &Scorecard::valid, &Scorecard::nodes,
                         &Scorecard::right_nodes, &Scorecard::unanswered_nodes, &Scorecard::quality_numerator,
                         &Scorecard::quality_denominator, &Scorecard::seconds})
    this->*sum += other.*sum;
  ledger += other.ledger;
  return *this;
}

Referee::Referee(const Challenge& challenge, const Instance& instance, const Attempt& reference)
    : challenge_(challenge),
      instance_(instance),
      reference_(answer_in(reference, challenge.judge().name)),
      right_(amounts_of(reference_)),
      reference_verdict_(verdict_on(reference_)) {
  if (!reference_verdict_.valid)
    throw RunError("the answer of {} is invalid: {}", challenge.judge().name, reference_verdict_.reason);
}

std::string Referee::quality_name() const {
  if (challenge_.one_answer) return challenge_.classes > 0 ? "F1 of class 1" : "mean relative error";
  if (reference_verdict_.figures.empty()) return "none";
  return fmt::format("{} of the valid answers, over that of {}", reference_verdict_.figures.front().first,
                     challenge_.judge().name);
}

Verdict Referee::verdict_on(const Answer& answer) const {
  return challenge_.judge().check(instance_.question(challenge_.judge()), answer);
}

void Referee::compare_with_reference(const Answer& answer, Scorecard& card) const {
  const Array<double> given = amounts_of(answer);
  std::array<double, 4> sums{};
  auto& [right, unanswered, numerator, denominator] = sums;
  const auto count = [](bool holds) { return holds ? 1.0 : 0.0; };
  for (size_t node = 0; node < given.size(); ++node) {
    const double error = compute_relative_error(given[node], right_[node]);
    right += count(is_within_tolerance(given[node], right_[node], challenge_.tolerance));
    unanswered += count(!std::isfinite(given[node]) && std::isfinite(right_[node]));
    numerator += challenge_.classes > 0 ? 2 * count(given[node] == 1 && right_[node] == 1) : error;
    denominator += challenge_.classes > 0 ? count(given[node] == 1) + count(right_[node] == 1) : 1;
  }
  instance_.share().comm.reduce(Reduction::sum, sums);
  card.right_nodes = right;
  card.unanswered_nodes = unanswered;
  card.quality_numerator = numerator;
  card.quality_denominator = denominator;
}

Scorecard Referee::judge(const Attempt& attempt) const {
  Scorecard card{.attempts = 1, .nodes = static_cast<double>(instance_.share().facts.nodes)};
  if (!attempt.answer) return card;
  card.finished = 1;
  card.ledger = attempt.ledger;
  card.seconds = attempt.seconds;
  if (challenge_.one_answer) compare_with_reference(*attempt.answer, card);
  if (challenge_.tolerance > 0) {
    card.valid = card.right_nodes == card.nodes ? 1 : 0;
    return card;
  }
  const Verdict verdict = verdict_on(*attempt.answer);
  card.valid = verdict.valid ? 1 : 0;
  if (challenge_.one_answer) return card;
  card.right_nodes = card.nodes - static_cast<double>(verdict.objections);
  if (!verdict.valid) return card;
  card.quality_numerator = first_figure(verdict);
  card.quality_denominator = first_figure(reference_verdict_);
  return card;
}

}  // namespace lockstep
