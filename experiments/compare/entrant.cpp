#include "experiments/compare/entrant.hpp"

#include <cmath>

#include "experiments/tasks/rewired_input.hpp"
#include "experiments/training/network.hpp"
#include "models/learned/recurrent.hpp"
#include "models/learned/supervision.hpp"
#include "runtime/kernels/choices.hpp"

namespace lockstep {
namespace {

/// The likeliest class, or the amount. Nothing is repaired.
double amount_in(std::span<const float> prediction, bool may_be_none) {
  if (prediction.size() > 1) return static_cast<double>(kernels::argmax(prediction));
  return may_be_none && prediction[0] < -0.5F ? HUGE_VAL : prediction[0];
}

Answer in_form_of(const Answer& like, Array<double> amounts) {
  if (std::holds_alternative<Array<double>>(like)) return amounts;
  Array<int64_t> whole(amounts.size());
  std::ranges::transform(amounts, whole.begin(), [](double amount) {
    return std::abs(amount) < 0x1p62 ? std::llround(amount) : unreachable;
  });
  return whole;
}

}  // namespace

Attempt attempt_of(const Algorithm& algorithm, const Instance& instance) {
  const Communicator& comm = instance.share().comm;
  comm.barrier();
  const Stopwatch stopwatch;
  Outcome outcome = instance.solve(algorithm);
  Attempt attempt{.ledger = outcome.ledger, .seconds = comm.max(stopwatch.seconds())};
  if (outcome.finished) attempt.answer = std::move(outcome.answer);
  return attempt;
}

LearnedEntrant::LearnedEntrant(const Challenge& challenge, TensorFile weights, int64_t most_work)
    : weights_(std::move(weights)),
      settings_(saved_architecture(weights_).value_or(Settings())),
      may_have_no_answer_(challenge.has_source()) {
  if (settings_.text_or("problem", "") != challenge.name) {
    throw InputError("{} was not trained on {}; `train MODEL --data solved:problem={}` does that",
                     weights_.label, challenge.name, challenge.name);
  }
  if (is_rewired(settings_) || settings_.flag("normalise") || settings_.text("inputs") != "features")
    throw InputError("{} was trained with --rewire, --normalise or --inputs, and so on other instances",
                     weights_.label);
  settings_.set("max-work", std::to_string(most_work));
}

std::string LearnedEntrant::training() const {
  const std::string stages = joined(split(training_of(settings_), ';'), "; then ");
  return stages.empty() ? "untrained" : stages;
}

std::string LearnedEntrant::stopping_rule() const {
  const Stopping stopping = model_of(settings_).stopping;
  if (stopping == Stopping::fixed_depth) return "fixed depth";
  const Budget budget = budget_of(settings_);
  const std::string rounds =
      budget.per_node > 0 ? fmt::format("{} n", budget.per_node) : std::to_string(budget.rounds);
  return stopping == Stopping::quiet ? "quiet, or " + rounds : rounds + " rounds";
}

bool LearnedEntrant::is_too_slow_for(const GraphFacts& graph) const {
  if (model_of(settings_).stopping != Stopping::budget) return false;
  const Budget budget = budget_of(settings_);
  return budget.rounds_for(graph.nodes) > budget.most_work / (graph.nodes + 2 * graph.links);
}

Attempt LearnedEntrant::attempt(Instance& instance, const Answer& like, uint64_t seed) const {
  const Communicator& comm = instance.share().comm;
  LearnedNetwork network(instance, settings_);
  network.load(weights_);
  network.seed = seed;
  Attempt attempt;
  comm.barrier();
  const Stopwatch stopwatch;
  try {
    Array<double> amounts;
    const Trace::Cost cost = network.predict_and_count([&](const Rows& /*rows*/, Tile values) {
      for (size_t row = 0; row < values.rows; ++row)
        amounts.push_back(amount_in({values.row(row), values.width}, may_have_no_answer_));
    });
    attempt.ledger = cost.ledger;
    attempt.ledger += cost.set_up;
    attempt.answer = in_form_of(like, std::move(amounts));
  } catch (const TooMuchWork&) {
    attempt.answer.reset();
  }
  attempt.seconds = comm.max(stopwatch.seconds());
  instance.forget_plans();
  return attempt;
}

}  // namespace lockstep
