#include "experiments/commands/learned_cost.hpp"
#include "experiments/training/geometric_weights.hpp"
#include "experiments/training/model_on_data.hpp"
#include "partitions/io/npy.hpp"
#include "partitions/support/stopwatch.hpp"

namespace lockstep {
namespace {

/// The options that describe a state_dict's model. Weights that lockstep saved have them in their metadata.
Options list_state_dict_options() {
  return {{"activation", "relu|elu|tanh", "a state_dict's `act` (relu)"},
          {"act-first", "yes|no", "its `act_first` (no)"},
          {"aggr", "sum|mean|max|min", "its `aggr` (sum; sage: mean)"},
          {"conv-normalize", "yes|no", "its `normalize` (gcn: yes; sage: no)"},
          {"norm", "NAME", "its `norm`: instance, or layer for LayerNorm in mode 'node' (from its tensors)"}};
}

Settings read_saved_settings(const TensorFile& file, const Settings& user_options) {
  const Settings saved = saved_architecture(file).value_or(Settings());
  if (user_options.text_or("model", saved.text("model")) != saved.text("model"))
    throw InputError("{} holds a {}, not a {}", file.label, saved.text("model"), user_options.text("model"));
  for (const Option& option : list_state_dict_options()) {
    if (user_options.has(option.name) && user_options.text(option.name) != saved.text_or(option.name, "")) {
      throw InputError(
          "{} stores its architecture, which --{} {} would change; that option is for a state_dict",
          file.label, option.name, user_options.text(option.name));
    }
  }
  return saved;
}

Settings read_state_dict_settings(const TensorFile& file, const Settings& user_options) {
  if (!user_options.has("model")) {
    throw InputError(
        "{} does not say what model it is of; for a PyTorch Geometric state_dict pass --model gcn, sage, gin "
        "or gat",
        file.label);
  }
  const Settings settings = infer_prediction_settings(file, user_options);
  for (const Option& option : list_state_dict_options()) {
    if (user_options.has(option.name) && !settings.has(option.name))
      throw InputError("{} has no use for --{}", settings.text("model"), option.name);
  }
  return settings;
}

Settings read_settings(const TensorFile& file, const Settings& user_options) {
  Settings settings = saved_architecture(file) ? read_saved_settings(file, user_options)
                                               : read_state_dict_settings(file, user_options);
  if (user_options.has("runs") && settings.text_or("run-aggregation", "") != "mean")
    throw InputError("--runs is for models that take the mean of their runs, and {} holds none", file.label);
  for (const char* const key : {"message-bits", "runs"}) {
    if (user_options.has(key)) settings.set(key, user_options.text(key));
  }
  return settings;
}

Json predict(Invocation& invocation) {
  const Communicator& comm = invocation.comm;
  const Settings& given = invocation.settings;
  const std::string& output_path = given.text("output");
  Stopwatch stopwatch;
  TensorFile file = TensorFile::read(comm, given.text("weights"));
  const Settings settings = read_settings(file, given);
  const Settings assumed = given.has("model") ? list_assumed_options(file, given) : Settings();
  Dataset data = invocation.load("data", false);
  Json seconds{{"load", comm.max(stopwatch.lap())}};

  Array<int64_t> places;
  Array<float> values;
  int64_t row_count = 0;
  Json cost;
  {
    ModelOnData model =
        ModelOnData::to_predict(std::move(data), std::move(file), invocation.partition_options(), settings);
    const auto keep = [&](const Rows& rows, Tile predicted) {
      append(places, rows.keys);
      append(values, std::span(predicted.data, predicted.size()));
    };
    cost = cost_fields(model.network().predict_and_count(keep), given, model.task().share().facts.nodes);
    row_count = model.task().prediction_rows();
    seconds["partition"] = model.partition_seconds();
    seconds["run"] = comm.max(stopwatch.lap()) - model.partition_seconds();
  }
  const auto width = static_cast<size_t>(settings.integer("outputs", 1));
  write_npy(comm, output_path,
            Table<float>::scattered(comm, Ranges::even(comm, row_count), width, places, values));

  Json result{{"model", settings.text("model")},
              {"task", settings.text("task")},
              {"rows", row_count},
              {"columns", width}};
  if (settings.has("class-names")) result["classes"] = split(settings.text("class-names"), '\n');
  if (!assumed.values().empty()) result["assumed"] = assumed.values();
  result.update(cost);
  result.update({{"ranks", comm.size()},
                 {"threads", thread_count()},
                 {"peak_memory_mb", peak_megabytes(comm)},
                 {"seconds", seconds}});
  return result;
}

Options predict_options() {
  Options options{
      {"weights", "FILE", "saved by train, or a PyTorch Geometric state_dict as .safetensors"},
      {"data", "DATA", "a file, a folder or a generated task"},
      make_output_file_option("output", ".npy", "the raw outputs as .npy: a row per node, graph or edge"),
      {"model", "gcn|sage|gin|gat", "which model a state_dict is of"},
      {"message-bits", "B", "quantise each number sent to a neighbour (as in training)"},
      {"runs", "N", "drop-*: more runs make the mean over them steadier (as in training)"},
      {"bandwidth", "BITS", "for the count of CONGEST rounds"}};
  append(options, list_state_dict_options());
  append(options, data_set_options());
  return with_reading_options(options);
}

const Register<Command> predict_command(
    {"predict",
     "Apply trained weights to any graph with the same features",
     "lockstep train gcn --data communities:n=3000 --save gcn.safetensors\n"
     "lockstep predict --weights gcn.safetensors --data communities:n=5000 --output logits.npy",
     {},
     predict_options(),
     predict});

}  // namespace
}  // namespace lockstep
