#include <cmath>

#include "experiments/cli/own_options.hpp"
#include "experiments/cli/phases.hpp"
#include "experiments/commands/dry_run.hpp"
#include "experiments/commands/learned_cost.hpp"
#include "experiments/training/geometric_weights.hpp"
#include "experiments/training/held_out.hpp"
#include "experiments/training/metrics.hpp"
#include "experiments/training/model_on_data.hpp"
#include "experiments/training/training_options.hpp"
#include "experiments/training/worker_options.hpp"
#include "partitions/mpi/stop_request.hpp"
#include "partitions/support/median.hpp"

namespace lockstep {
namespace {

/// The GIN paper reports the epoch whose mean over the test folds is best, so there the test data picks it.
Json best_test_epoch(const std::vector<RunRecord>& runs, const std::string& metric) {
  Json best;
  const size_t epochs = std::ranges::min(runs, {}, [](const RunRecord& run) {
                          return run.test_curve.size();
                        }).test_curve.size();
  const double sign = Scores::lower_is_better(metric) ? -1 : 1;
  for (size_t epoch = 0; epoch < epochs; ++epoch) {
    std::vector<double> scores;
    scores.reserve(runs.size());
    for (const RunRecord& run : runs) scores.push_back(run.test_curve[epoch]);
    if (!best.is_null() && !(sign * mean_of(scores) > sign * best["mean"].get<double>())) continue;
    best = {{"mean", mean_of(scores)}, {"deviation", deviation_of(scores)}, {"epoch", epoch + 1}};
  }
  return best;
}

Json result_fields(const std::vector<RunRecord>& runs, const Settings& settings) {
  const std::string& metric = settings.text("metric");
  const auto across_runs = [&](auto part, const std::string& name) {
    std::vector<double> values;
    values.reserve(runs.size());
    for (const RunRecord& run : runs)
      values.push_back((run.*part).contains(name) ? (run.*part).at(name) : NAN);
    return values;
  };
  const std::vector<double> scores = across_runs(&RunRecord::test_metrics, metric);
  Json fields{{"metric", metric}, {"test_metric", mean_of(scores)}};
  if (runs.size() > 1)
    fields.update({{"test_deviation", deviation_of(scores)}, {"test_metric_by_run", scores}});
  if (settings.has("folds")) fields["best_test_epoch"] = best_test_epoch(runs, metric);
  fields["valid_metric"] = mean_of(across_runs(&RunRecord::validation_metrics, metric));
  for (const auto& entry : runs.front().test_metrics)
    fields["test_metrics"][entry.first] = mean_of(across_runs(&RunRecord::test_metrics, entry.first));
  const RunRecord& first = runs.front();
  std::vector<double> seconds;
  for (const RunRecord& run : runs) append(seconds, run.epoch_seconds);
  if (settings.has("until-loss")) {
    const auto reached = [enough = settings.real("until-loss", 0)](const RunRecord& run) {
      return !run.losses.empty() && run.losses.back() <= enough;
    };
    const auto count = static_cast<double>(runs.size());
    fields.update({{"runs_at_loss", std::ranges::count_if(runs, reached)},
                   {"epochs_per_run", static_cast<double>(seconds.size()) / count},
                   {"seconds_per_run", std::accumulate(seconds.begin(), seconds.end(), 0.0) / count}});
  }
  fields.update({{"tested_epoch", first.best_epoch > 0 ? first.best_epoch : std::ssize(first.losses)},
                 {"losses", first.losses},
                 {"seconds_per_epoch", seconds.empty() ? 0 : median_of(seconds)}});
  return fields;
}

double mean_count(const std::vector<RunRecord>& runs, const std::string& name) {
  double total = 0;
  for (const RunRecord& run : runs) total += run.counts.contains(name) ? run.counts.at(name) : 0;
  return total / static_cast<double>(runs.size());
}

Json worker_fields(const std::vector<RunRecord>& runs, const WorkerOptions& options, bool data_is_copied) {
  const double rounds = mean_count(runs, "worker_rounds");
  const auto per_round = [&](const char* name) {
    return rounds > 0 ? std::llround(mean_count(runs, name) / rounds) : 0;
  };
  return {{"gradient_bytes", per_round("gradient_bytes")},
          {"mpi_bytes_per_step", per_round("mpi_bytes")},
          {"workers", options.workers},
          {"worker_steps", rounds},
          {"worker_data", data_is_copied ? "copy" : "cut"}};
}

Json train_model(Invocation& invocation) {
  const Communicator& comm = invocation.comm;
  const Settings& given = invocation.settings;
  // What can be refused is refused before the data is read.
  const std::string& name = model_of(given).name;
  std::optional<TensorFile> initial;
  if (given.has("weights")) initial = TensorFile::read(comm, given.text("weights"));
  const Settings assumed = initial ? list_assumed_options(*initial, given) : Settings();
  cost_fields({}, given, 0);
  const std::optional<WorkerOptions> workers = WorkerOptions::of(given);

  const StopListener warnings(given);
  Phases phases(invocation);
  Dataset data = invocation.load("data", false);
  const TrainedOn trained_on =
      given.has("save") ? TrainedOn::from_data(data, invocation.seed()) : TrainedOn{};
  phases.end("load");
  ModelOnData model =
      ModelOnData::to_train(std::move(data), given, invocation.partition_options(), std::move(initial));
  phases.end("partition");
  if (given.flag("dry-run")) return dry_run(model);
  const std::vector<RunRecord> runs = model.train();
  LearnedNetwork& network = model.network();
  if (given.has("save")) trained_on.noted_in(network.saved()).write(comm, given.text("save"));
  phases.end_work("train", model.task().share());

  const Settings& settings = model.settings();
  Json result{
      {"model", name}, {"task", settings.text("task")}, {"parameters", network.weights.trained_count()}};
  if (!assumed.values().empty()) result["assumed"] = assumed.values();
  result.update(result_fields(runs, settings));
  if (const auto sizes = model.task().step_sizes(); !sizes.empty()) result["sample"] = sizes;
  result["gradient_bytes"] = sizeof(float) * network.weights.trained_count();
  if (workers) result.update(worker_fields(runs, *workers, model.task().share().comm.size() == 1));
  if (settings.flag("koopman")) {
    for (const char* const key : {"jumps_kept", "jumps_undone", "epochs_jumped"})
      result[key] = mean_count(runs, key);
  }
  result.update(cost_fields(network.predict_and_count([](const Rows& /*rows*/, Tile /*values*/) {}), given,
                            model.task().share().facts.nodes));
  result.update(phases.fields());
  invocation.settings.fill_from(settings);  // a record shows the defaults that applied
  return result;
}

Options train_options() {
  Options options{
      {"data", "DATA", "a file, a folder or a generated task"},
      make_output_file_option("save", ".safetensors", "write the tested weights as .safetensors"),
      {"weights", "FILE", "start from these weights"},
      make_output_directory_option("checkpoint", "save progress there, and resume from it",
                                   list_checkpoint_paths),
      {"checkpoint-every", "SECONDS", "at the end of the first epoch after so long (1)"},
      {"worker-data", "copy|cut", "each rank has all of it, or a share (copy, if small and not partitioned)"},
      {"bandwidth", "BITS", "for the count of CONGEST rounds"},
      time_limit_option(),
      dry_run_option(),
      profile_option()};
  append(options, under_heading("Task and network", model_options()));
  append(options, training_options());
  append(options, data_set_options());
  return with_reading_options(options);
}

const Register<Command> train_command(
    {"train",
     "Train a learned node program; its defaults suit the model and the task",
     "mpirun -np 2 lockstep train gcn --data communities:n=3000",
     {"model", "MODEL", "see `list models`; `train MODEL --help` adds its own options"},
     train_options(),
     train_model,
     own_options_of<Model>,
     options_of_entry<Model>});

}  // namespace
}  // namespace lockstep
