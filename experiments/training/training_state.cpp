#include "experiments/training/training_state.hpp"

#include <filesystem>

#include "partitions/io/output_file.hpp"
#include "partitions/support/errors.hpp"
#include "partitions/support/json.hpp"

// JSON writes NaN, a metric that is not defined, as null.
template <>
struct nlohmann::adl_serializer<std::vector<double>> {
  static void to_json(json& out, const std::vector<double>& values) {
    out = json::array_t(values.begin(), values.end());
  }
  static void from_json(const json& in, std::vector<double>& values) {
    for (const json& value : in) values.push_back(value.is_null() ? NAN : value.get<double>());
  }
};

namespace lockstep {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(RunRecord, losses, epoch_seconds, validation, test_curve,
                                                best_epoch, test_metrics, validation_metrics, counts)

namespace {

constexpr const char* checkpoint_version_key = "lockstep.checkpoint";
constexpr const char* checkpoint_version = "1";

template <class State, class Visit>
void for_each_array(State& state, const Visit& visit) {
  visit("weights.", state.weights.values);
  visit("first_moment.", state.optimiser.first);
  visit("second_moment.", state.optimiser.second);
  visit("best.", state.best_weights);
  if (state.runs.size() > 1) visit("first_run.", state.first_run_weights);
}

std::string get_checkpoint_path(const std::string& directory) {
  return std::filesystem::path(directory) / "checkpoint.safetensors";
}

}  // namespace

std::vector<std::string> list_checkpoint_paths(const std::string& directory, const Settings& /*settings*/) {
  return {directory + "/", get_checkpoint_path(directory)};
}

Checkpoint::Checkpoint(const Communicator& comm, const std::string& directory, Settings identity,
                       Settings input_hashes)
    : comm_(comm),
      path_(get_checkpoint_path(directory)),
      identity_(std::move(identity)),
      input_hashes_(std::move(input_hashes)),
      lock_(lock_directory(comm, directory, "checkpoint")) {}

void Checkpoint::save(const TrainingState& state) const {
  const SortedJson progress{{"settings", identity_.values()},
                            {"input_hashes", input_hashes_.values()},
                            {"steps", state.optimiser.steps},
                            {"runs", state.runs}};
  TensorFile file{
      .metadata = {{checkpoint_version_key, checkpoint_version}, {"progress", format_sorted_json(progress)}}};
  for_each_array(
      state, [&](const char* prefix, const Array<float>& flat) { file.put(state.weights, flat, prefix); });
  for (Resumable* part : state.parts) part->save(file);
  file.write(comm_, path_);
}

bool Checkpoint::restore(TrainingState& state) const {
  if (!comm_.any(std::filesystem::exists(path_))) return false;
  TensorFile file = TensorFile::read(comm_, path_);
  if (file.metadata[checkpoint_version_key] != checkpoint_version) {
    throw InputError("{} is damaged, or not a checkpoint of format version {}", path_, checkpoint_version);
  }
  const auto progress = parse_json<SortedJson>(file.metadata["progress"], "the metadata of " + path_);
  const auto stored_settings = progress.at("settings").get<Settings::Values>();
  const auto get_value = [](const Settings::Values& values, const std::string& key) {
    return values.contains(key) ? as_utf8(values.at(key)) : "";
  };
  for (const Settings::Values* keys : {&stored_settings, &identity_.values()}) {
    for (const auto& [key, value] : *keys) {
      const std::string stored = get_value(stored_settings, key);
      const std::string current = get_value(identity_.values(), key);
      if (stored != current || stored_settings.contains(key) != identity_.has(key)) {
        throw InputError("{} is of another training: its {} is '{}', not '{}'; use another directory", path_,
                         key, stored, current);
      }
    }
  }
  const SortedJson stored_hashes = progress.value("input_hashes", SortedJson::object());
  for (const auto& [description, hash] : input_hashes_.values()) {
    if (stored_hashes.value(description, hash) != hash)
      throw InputError("{} is of another training: its {} differ; use another directory", path_, description);
  }
  state.optimiser.steps = progress.at("steps");
  state.runs = progress.at("runs").get<std::vector<RunRecord>>();
  for_each_array(state,
                 [&](const char* prefix, Array<float>& flat) { file.take(state.weights, flat, prefix); });
  for (Resumable* part : state.parts) part->restore(file);
  return true;
}

bool has_checkpoint_without_setting(const Communicator& comm, const std::string& directory,
                                    const std::string& key) {
  const std::string path = get_checkpoint_path(directory);
  if (!comm.any(std::filesystem::exists(path))) return false;
  TensorFile file = TensorFile::read(comm, path);
  if (!file.metadata.contains("progress")) return false;  // Checkpoint::restore reports that
  const auto progress = parse_json<SortedJson>(file.metadata["progress"], "the metadata of " + path);
  return progress.contains("settings") && !progress["settings"].contains(key);
}

}  // namespace lockstep
