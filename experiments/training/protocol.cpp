#include "experiments/training/protocol.hpp"

#include <cmath>

#include "experiments/training/metrics.hpp"

namespace lockstep {
namespace {

constexpr int64_t max_protocol_count = std::numeric_limits<int32_t>::max();

// What does not apply is not read, so that the user is told that it had no effect.

Optimiser::Options optimiser_options(const Settings& settings) {
  using Method = Optimiser::Method;
  const auto method = static_cast<Method>(settings.index_of("optimiser", {"sgd", "adam", "adamw"}));
  const auto decay = static_cast<float>(settings.real_or("weight-decay", 0, 0));
  return {method, static_cast<float>(method == Method::sgd ? settings.real_or("momentum", 0, 0, 1) : 0),
          decay, decay > 0 ? settings.text_or("decay-only", "") : "",
          static_cast<float>(settings.real_or("clip", 0, 0))};
}

RateSchedule rate_schedule(const Settings& settings) {
  using Shape = RateSchedule::Shape;
  RateSchedule schedule{
      .shape = static_cast<Shape>(settings.index_of("schedule", {"constant", "step", "cosine"})),
      .rate = settings.real("lr", 0),
      .epochs = settings.integer("epochs", 0, max_protocol_count),
      .warmup = settings.integer_or("warmup", 0, 0, max_protocol_count)};
  if (schedule.shape == Shape::step)
    schedule.halve_every = settings.integer_or("halve-every", schedule.halve_every, 1);
  return schedule;
}

}  // namespace

Protocol::Protocol(const Settings& settings, const std::vector<std::string>& metrics)
    : optimiser(optimiser_options(settings)),
      schedule(rate_schedule(settings)),
      folds(settings.integer_or("folds", 0, 2, max_protocol_count)),
      runs(settings.integer_or("seeds", 1, 1, max_protocol_count) * std::max<int64_t>(folds, 1)),
      patience(settings.integer_or("patience", 0, 1)),
      enough_loss(settings.real_or("until-loss", -HUGE_VAL, 0)),
      metric(settings.choice("metric", metrics)),
      picker(metric) {
  const bool by_loss =
      settings.has("select") && settings.choice("select", {"metric", "loss", "last"}) == "loss";
  if (by_loss && objective_of(settings) != Objective::regression) picker = "loss";
}

bool Protocol::ends(const RunRecord& run) const {
  const int64_t epochs = std::ssize(run.losses);
  return epochs >= schedule.epochs || (patience > 0 && epochs - run.best_epoch >= patience) ||
         (epochs > 0 && run.losses.back() <= enough_loss);
}

bool Protocol::improves(const RunRecord& run) const {
  const double score = run.validation.back();
  if (run.best_epoch == 0) return !std::isnan(score);
  const double best = run.validation[run.best_epoch - 1];
  return Scores::lower_is_better(picker) ? score < best : score > best;
}

}  // namespace lockstep
