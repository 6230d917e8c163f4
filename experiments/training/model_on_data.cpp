#include "experiments/training/model_on_data.hpp"

#include "experiments/cli/own_options.hpp"
#include "experiments/data/replicate.hpp"
#include "experiments/tasks/edge_inputs.hpp"
#include "experiments/training/data_fingerprint.hpp"
#include "experiments/training/geometric_weights.hpp"
#include "experiments/training/training_options.hpp"
#include "experiments/training/worker_options.hpp"
#include "models/learned/supervision.hpp"
#include "models/learned/tuning.hpp"
#include "partitions/support/log.hpp"
#include "partitions/support/random.hpp"
#include "partitions/support/stopwatch.hpp"

namespace lockstep {
namespace {

/// Training can be extended by raising --epochs, unless earlier epochs or runs depended on their number.
Settings checkpoint_identity(const Settings& settings, uint64_t seed, uint64_t data) {
  Settings identity;
  for (const auto& [key, value] : settings.values()) {
    const bool equals_absent =
        key == "edge-weights" ? !settings.flag(key) : key == "mlp-activation" && value == "relu";
    if (!equals_absent) identity.set(key, value);
  }
  const bool extensible =
      settings.text("schedule") != "cosine" && !settings.has("folds") && !settings.has("seeds");
  if (extensible) identity.set("epochs", "any");
  identity.set("seed", std::to_string(seed));
  identity.set("fingerprint of data and first weights", fmt::format("{:016x}", data));
  return identity;
}

/// Collective. The keys complete the sentence "its ... differ" in a checkpoint's error message.
Settings compute_input_hashes(const Dataset& data, const Settings& user_options) {
  Settings hashes{{"data's edge weights, directions or other attributes",
                   std::to_string(compute_attribute_fingerprint(data))}};
  if (user_options.has("run-fingerprint"))
    hashes.set("program or input files", user_options.text("run-fingerprint"));
  return hashes;
}

/// Takes all that the saved weights depend on, the coding of their inputs included, but not how they were
/// trained.
void take_architecture(const TensorFile& file, Settings& settings) {
  const Settings saved = is_geometric_state_dict(file, settings.text("model"))
                             ? infer_architecture(file, settings)
                             : saved_architecture(file).value_or(Settings());
  const Options of_training = training_options();
  for (const auto& entry : saved.values()) {
    const bool is_of_the_data =
        entry.first.starts_with("hint-") || entry.first == "problem" || entry.first == "training-size";
    if (!is_of_the_data && !std::ranges::contains(of_training, entry.first, &Option::name))
      settings.fill_from({entry});
  }
  if (saved_architecture(file)) settings.fill_from({{"edge-weights", "no"}});
  if (saved.has("problem")) settings.set("earlier-training", training_of(saved));
}

std::vector<std::string> options_among(const Settings& given) {
  std::vector<std::string> names;
  for (const Options& options : {model_options(), own_options_of<Model>(), training_options()}) {
    for (const Option& option : options) {
      if (given.has(option.name)) names.push_back(option.name);
    }
  }
  return names;
}

void complete(Settings& settings, const Dataset& data, const std::string& data_name) {
  const Model& model = model_of(settings);
  settings.fill_from(Tuning::of(model.name, data_name));
  settings.fill_from(data.defaults).fill_from({{"task", data.labels_graphs ? "graph" : "node"}});
  fill_defaults(settings, model, subject_of(settings),
                {std::max<int64_t>(1, data.graph.graph_count), data.graph.facts.nodes});
  if (settings.flag("koopman"))
    settings.fill_from({{"koopman-window", "12"}, {"koopman-rank", "1"}, {"koopman-jump", "50"}});
}

/// Collective: whether each rank takes all of the data, so that a worker can live on one rank.
bool copies_data(const Settings& given, const Dataset& data) {
  const bool has_choice = WorkerOptions::of(given) && data.graph.comm.size() > 1;
  if (given.has("worker-data")) return given.choice("worker-data", {"copy", "cut"}) == "copy" && has_choice;
  constexpr double small_bytes = 256 << 20;
  return has_choice && !given.has("partitioner") && bytes_held(data) <= small_bytes;
}

}  // namespace

ModelOnData::ModelOnData(Dataset data, Settings settings, const PartitionOptions& partition, bool training)
    : settings_(std::make_unique<Settings>(std::move(settings))), plan_{.seed = partition.seed} {
  const Stopwatch stopwatch;
  task_ = Task::of(std::move(data), *settings_, partition, training);
  partition_seconds_ = task_->share().comm.max(stopwatch.seconds());
  network_ = std::make_unique<LearnedNetwork>(*task_, *settings_);
  network_->seed = partition.seed;
}

ModelOnData ModelOnData::to_train(Dataset data, const Settings& given, const PartitionOptions& partition,
                                  std::optional<TensorFile> initial) {
  if (given.has("checkpoint-every") && !given.has("checkpoint"))
    throw InputError("--checkpoint-every needs --checkpoint");
  Settings settings{{"model", model_of(given).name}};
  std::vector<std::string> given_options = options_among(given);
  for (const std::string& name : given_options) settings.set(name, given.text(name));
  if (initial) take_architecture(*initial, settings);
  // A training that began without edge weights resumes without them.
  if (given.has("checkpoint") &&
      has_checkpoint_without_setting(data.graph.comm, given.text("checkpoint"), "edge-weights"))
    settings.fill_from({{"edge-weights", "no"}});
  // Likewise one that began with ReLU inside GIN's MLP.
  if (given.has("checkpoint") && given.has("activation") &&
      has_checkpoint_without_setting(data.graph.comm, given.text("checkpoint"), "mlp-activation"))
    settings.fill_from({{"mlp-activation", "relu"}});
  complete(settings, data, Settings::spec_name(given.text_or("data", "")));
  uint64_t fingerprint = given.has("checkpoint") ? fingerprint_of(data) : 0;
  const Settings input_hashes = given.has("checkpoint") ? compute_input_hashes(data, given) : Settings();

  const Communicator job = data.graph.comm;
  const bool copied = copies_data(given, data);
  ModelOnData model(copied ? replicated(std::move(data)) : std::move(data), std::move(settings),
                    copied ? PartitionOptions{"block", partition.seed} : partition, true);
  model.given_options_ = std::move(given_options);
  TrainingPlan& plan = model.plan_;
  plan.job = job;
  if (initial) {
    model.network().load(std::move(*initial));
    plan.initial_weights = model.network().weights.values;
    fingerprint = random_key(fingerprint, bytes_of(plan.initial_weights));
  }
  if (given.has("checkpoint")) {
    plan.checkpoint.emplace(job, given.text("checkpoint"),
                            checkpoint_identity(model.settings(), plan.seed, fingerprint), input_hashes);
    plan.checkpoint_seconds = given.real_or("checkpoint-every", 1, 0);
  }
  return model;
}

ModelOnData ModelOnData::to_predict(Dataset data, TensorFile weights, const PartitionOptions& partition,
                                    std::optional<Settings> architecture) {
  if (!architecture) architecture = saved_architecture(weights);
  if (!architecture) throw InputError("{} does not say what model it is of", weights.label);
  if (!saved_architecture(weights)) select_edge_inputs(data, *architecture);
  ModelOnData model(std::move(data), std::move(*architecture), partition, false);
  model.network().load(std::move(weights));
  return model;
}

std::vector<RunRecord> ModelOnData::train() {
  std::vector<RunRecord> runs = lockstep::train(*network_, *task_, *settings_, plan_);
  for (const std::string& name : given_options_) {
    if (!settings_->was_read(name)) log_note(fmt::format("--{} had no effect on this model and task", name));
  }
  return runs;
}

}  // namespace lockstep
