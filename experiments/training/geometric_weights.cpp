#include "experiments/training/geometric_weights.hpp"

#include "experiments/training/network.hpp"

namespace lockstep {
namespace {

/// A PyTorch Geometric model class.
struct GeometricClass {
  std::string name;
  std::string first_matrix;  // of a layer; its columns are the layer's inputs
  std::string last_bias;     // of a layer; its size is the layer's width
  Settings layer_defaults;
};

const std::map<std::string, GeometricClass>& get_geometric_classes() {
  static const std::map<std::string, GeometricClass> classes{
      {"gcn", {"GCN", "lin.weight", "bias", {{"aggr", "sum"}, {"conv-normalize", "yes"}}}},
      {"sage", {"GraphSAGE", "lin_l.weight", "lin_l.bias", {{"aggr", "mean"}, {"conv-normalize", "no"}}}},
      {"gin", {"GIN", "nn.lins.0.weight", "nn.lins.1.bias", {{"aggr", "sum"}}}},
      {"gat", {"GAT", "lin.weight", "bias", {{"aggr", "sum"}}}}};
  return classes;
}

const GeometricClass& get_geometric_class(const Settings& settings) {
  return get_geometric_classes().at(settings.choice("model", {"gcn", "sage", "gin", "gat"}));
}

constexpr const char* node_layer_norm_marker = "requires.layer_norm_mode_node";

std::string make_layer_tensor_name(size_t layer, const std::string& name) {
  return fmt::format("convs.{}.{}", layer, name);
}

/// Whether the first norm, between the layers or inside GIN's MLP, has a tensor of that name.
bool has_norm_tensor(const TensorFile& file, const std::string& name) {
  return file.tensors.contains("norms.0." + name) || file.tensors.contains("convs.0.nn.norms.0." + name);
}

/// The norm that the tensors determine. LayerNorm has the same ones in both modes, and InstanceNorm has none.
std::optional<std::string> find_revealed_norm(const TensorFile& file) {
  if (has_norm_tensor(file, "module.running_mean")) return "batch";
  if (has_norm_tensor(file, "mean_scale")) return "graph";
  if (file.tensors.contains(node_layer_norm_marker)) return "layer";
  return std::nullopt;
}

/// The defaults of all constructor arguments that `file` does not determine.
Settings list_unrevealed_options(const TensorFile& file, const GeometricClass& model_class) {
  Settings options{{"activation", "relu"}, {"act-first", "no"}};
  if (!find_revealed_norm(file))
    options.set("norm", has_norm_tensor(file, "weight") ? "graph-layer" : "none");
  return options.fill_from(model_class.layer_defaults);
}

size_t get_tensor_size(const TensorFile& file, const GeometricClass& model_class, size_t layer,
                       const std::string& name, size_t axis) {
  const auto entry = file.tensors.find(make_layer_tensor_name(layer, name));
  if (entry == file.tensors.end() || axis >= entry->second.shape.size()) {
    throw InputError(
        "{} is not the state_dict of a PyTorch Geometric {}: the tensor '{}' is missing or of the wrong "
        "shape",
        file.label, model_class.name, make_layer_tensor_name(layer, name));
  }
  return entry->second.shape[axis];
}

/// Whether all tensors of the model have names that PyTorch Geometric's class has too.
bool has_only_geometric_tensors(const Settings& settings) {
  return get_geometric_classes().contains(settings.text("model")) && settings.text("head") == "none" &&
         !settings.flag("encoder");
}

/// A marker tensor for each feature that PyTorch Geometric's classes lack and that changes no tensor.
std::vector<std::string> list_unsupported_features(const Settings& settings) {
  std::vector<std::string> markers;
  if (settings.flag("residual")) markers.emplace_back("requires.residual");
  if (settings.flag("fully-adjacent")) markers.emplace_back("requires.fully_adjacent");
  if (settings.text_or("augment", "none") != "none") markers.emplace_back("requires.augment");
  if (settings.text("model") == "gin" &&
      settings.text_or("mlp-activation", "relu") != settings.text("activation"))
    markers.emplace_back("requires.mlp_activation");
  return markers;
}

/// The tensors that an export has besides the weights. Each holds one 0.
std::vector<std::string> list_extra_tensors(const Settings& settings) {
  std::vector<std::string> names;
  if (has_only_geometric_tensors(settings)) {
    names = list_unsupported_features(settings);
    // PyTorch Geometric's LayerNorm takes its statistics over the whole graph by default.
    if (settings.text("norm") == "layer") names.emplace_back(node_layer_norm_marker);
  }
  if (settings.text("model") == "gin" && !settings.flag("learn-eps")) {
    for (int64_t layer = 0; layer < settings.integer("layers", 1); ++layer)
      names.push_back(make_layer_tensor_name(layer, "eps"));
  }
  return names;
}

/// The class and its constructor's arguments as JSON, if they give the model that `settings` describe.
std::optional<std::string> format_constructor(const TensorFile& file, const Settings& settings) {
  if (!has_only_geometric_tensors(settings) || !list_unsupported_features(settings).empty() ||
      subject_of(settings) != Subject::node) {
    return std::nullopt;
  }
  static const std::map<std::string, std::string> norm_arguments{
      {"none", "null"},
      {"batch", R"("batch_norm")"},
      {"layer", R"("layer_norm", "norm_kwargs": {"mode": "node"})"},
      {"graph-layer", R"("layer_norm")"},
      {"instance", R"("instance_norm")"},
      {"graph", R"("graph_norm")"}};
  const GeometricClass& model_class = get_geometric_class(settings);
  Settings options = settings;
  options.fill_from(model_class.layer_defaults);
  std::string arguments = fmt::format(
      R"("in_channels": {}, "hidden_channels": {}, "num_layers": {}, "out_channels": {}, "act": "{}", )"
      R"("act_first": {}, "aggr": "{}", "norm": {})",
      get_tensor_size(file, model_class, 0, model_class.first_matrix, 1), options.integer("hidden", 1),
      options.integer("layers", 1), options.integer("outputs", 1), options.text("activation"),
      options.flag("act-first"), options.text("aggr"), norm_arguments.at(options.text("norm")));
  if (model_class.layer_defaults.has("conv-normalize"))
    arguments += fmt::format(R"(, "normalize": {})", options.flag("conv-normalize"));
  if (options.text("model") == "gin")
    arguments += fmt::format(R"(, "train_eps": {})", options.flag("learn-eps"));
  if (options.text("model") == "gat") {
    const int64_t head_count = options.integer("heads", 1);
    if (options.integer("output-heads", 0) != head_count) return std::nullopt;
    arguments += fmt::format(R"(, "heads": {})", head_count);
  }
  return fmt::format(R"({{"class": "{}", "arguments": {{{}}}}})", model_class.name, arguments);
}

}  // namespace

bool is_geometric_state_dict(const TensorFile& file, const std::string& model_name) {
  const auto is_lockstep_tensor = [](const auto& entry) {
    return entry.first.starts_with("encoder.") || entry.first.starts_with("head.");
  };
  return !saved_architecture(file) && get_geometric_classes().contains(model_name) &&
         std::ranges::none_of(file.tensors, is_lockstep_tensor);
}

Settings list_assumed_options(const TensorFile& file, const Settings& user_options) {
  Settings assumed;
  if (!is_geometric_state_dict(file, user_options.text("model"))) return assumed;
  const Settings unrevealed = list_unrevealed_options(file, get_geometric_class(user_options));
  for (const auto& [name, value] : unrevealed.values()) {
    if (!user_options.has(name)) assumed.set(name, value);
  }
  return assumed;
}

Settings infer_architecture(const TensorFile& file, const Settings& user_options) {
  const GeometricClass& model_class = get_geometric_class(user_options);
  const auto get_size = [&](size_t layer, const std::string& name, size_t axis) {
    return get_tensor_size(file, model_class, layer, name, axis);
  };
  size_t layer_count = 1;
  while (file.tensors.contains(make_layer_tensor_name(layer_count, model_class.first_matrix))) ++layer_count;
  const size_t output_width = get_size(layer_count - 1, model_class.last_bias, 0);
  Settings settings{{"model", user_options.text("model")},
                    {"layers", std::to_string(layer_count)},
                    {"hidden", std::to_string(get_size(0, model_class.last_bias, 0))},
                    {"outputs", std::to_string(output_width)},
                    {"head", "none"},
                    {"encoder", "no"},
                    {"residual", "no"},
                    {"normalise", "no"}};
  if (const auto norm = find_revealed_norm(file)) settings.set("norm", user_options.text_or("norm", *norm));
  const Settings unrevealed = list_unrevealed_options(file, model_class);
  for (const auto& [name, value] : unrevealed.values()) settings.set(name, user_options.text_or(name, value));
  if (settings.text("model") == "gin")
    settings.set("learn-eps", file.tensors.contains("convs.0.eps") ? "yes" : "no");
  if (settings.text("model") == "gat") {
    const bool is_averaged = get_size(layer_count - 1, "att_src", 2) == output_width;
    settings.set("heads", std::to_string(get_size(0, "att_src", 1)));
    settings.set("output-heads", std::to_string(is_averaged ? get_size(layer_count - 1, "att_src", 1) : 0));
  }
  return settings;
}

Settings infer_prediction_settings(const TensorFile& file, const Settings& user_options) {
  const GeometricClass& model_class = get_geometric_class(user_options);
  Settings settings = infer_architecture(file, user_options);
  settings.fill_from(
      {{"task", "node"},
       {"inputs", "features"},
       {"node-numbers", std::to_string(get_tensor_size(file, model_class, 0, model_class.first_matrix, 1))},
       {"node-categories", ""},
       {"edge-numbers", "0"},
       {"edge-categories", ""}});
  fill_defaults(settings, model_of(settings), Subject::node);
  return settings;
}

void add_geometric_extras(TensorFile& file, const Settings& settings) {
  for (const std::string& name : list_extra_tensors(settings)) file.tensors[name] = {{1}, {0}};
  if (const auto constructor = format_constructor(file, settings))
    file.metadata["torch_geometric"] = *constructor;
}

void remove_geometric_extras(TensorFile& file, const Settings& settings) {
  for (const std::string& name : list_extra_tensors(settings)) {
    const auto entry = file.tensors.extract(name);
    if (entry && entry.mapped().values != Array<float>{0}) {
      throw InputError("{}: the tensor '{}' is not 0, the value at which --learn-eps no fixes it", file.label,
                       name);
    }
  }
}

}  // namespace lockstep
