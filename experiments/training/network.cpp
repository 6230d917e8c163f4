#include "experiments/training/network.hpp"

#include "experiments/training/geometric_weights.hpp"
#include "partitions/support/random.hpp"
#include "runtime/learned/sampled_ports.hpp"

namespace lockstep {
namespace {

constexpr const char* weights_version_key = "lockstep.weights";
constexpr const char* weights_version = "1";
constexpr std::string_view setting_prefix = "lockstep.setting.";

ForwardCode code_of(const Settings& settings, bool weighs_ports = false) {
  return [&settings, weighs_ports](const Learner& self, const Scope& scope) {
    if (weighs_ports) weigh_ports(self);
    return network(self, scope, model_of(settings), settings, subject_of(settings),
                   settings.integer("outputs", 1));
  };
}

}  // namespace

LearnedNetwork::LearnedNetwork(Task& task, const Settings& settings)
    : task_(task),
      settings_(settings),
      predictor_(weights, pool_, task.shape(), trace_options(false), code_of(settings)) {
  // One large graph must not end the run when its turn comes, an epoch from now.
  if (predictor_.uses_overlays())
    task.for_each_scene(Coverage::everything, [&](Scene& scene) { predictor_.require_fit(scene); });
}

TraceOptions LearnedNetwork::trace_options(bool training) const {
  return {.training = training,
          .message_bits = static_cast<int>(settings_.integer("message-bits", 1, 32)),
          .gradient_bits = static_cast<int>(settings_.integer_or("gradient-bits", 32, 1, 32))};
}

Differentiator LearnedNetwork::loss_without_dropout() {
  without_dropout_ = settings_;
  for (const auto& entry : settings_.values()) {
    if (entry.first.ends_with("dropout")) without_dropout_.set(entry.first, "0");
  }
  return compile_loss(without_dropout_, Differentiator::Passes::forward);
}

Differentiator LearnedNetwork::compile_loss(const Settings& settings, Differentiator::Passes passes,
                                            bool exact_sums) {
  using kernels::Loss;
  const Objective objective = objective_of(settings_);
  Loss loss = objective == Objective::classification ? Loss::cross_entropy : Loss::binary_cross_entropy;
  if (objective == Objective::regression) {
    loss = settings_.has("loss") && settings_.choice("loss", {"mae", "mse"}) == "mse" ? Loss::squared_error
                                                                                      : Loss::absolute_error;
  }
  const bool balanced = objective == Objective::classification && settings_.flag("balance");
  const ForwardCode code = code_of(settings, task_.weighs_ports());
  const bool weighted = balanced || task_.weighs_ports();
  TraceOptions options = trace_options(true);
  options.exact_sums = exact_sums;
  return {weights, pool_, task_.shape(), options, code, loss, weighted, passes};
}

void LearnedNetwork::predict_on(Scene& scene, const Visit& visit) {
  const Predictor::Prediction prediction = predictor_.run(scene, random_key(seed, "predictions"));
  visit(prediction.rows, prediction.values);
  predictor_.release();
}

void LearnedNetwork::predict(Coverage coverage, const Visit& visit) {
  task_.for_each_scene(coverage, [&](Scene& scene) { predict_on(scene, visit); });
}

Trace::Cost LearnedNetwork::predict_and_count(const Visit& visit) {
  Trace::Cost total;
  task_.for_each_scene(Coverage::everything, [&](Scene& scene) {
    predict_on(scene, visit);
    total.add_alongside(predictor_.cost(scene));
  });
  total.set_up += task_.rewiring();
  return total;
}

TensorFile LearnedNetwork::saved() const {
  TensorFile file{.label = "the trained model",
                  .metadata = {{weights_version_key, weights_version}, {"format", "pt"}}};
  for (const auto& [key, value] : settings_.values())
    file.metadata[std::string(setting_prefix) + key] = value;
  file.put(weights, weights.values);
  add_geometric_extras(file, settings_);
  return file;
}

void LearnedNetwork::load(TensorFile file) {
  file.take(weights, weights.values);
  remove_geometric_extras(file, settings_);
  file.require_all_taken();
}

std::optional<Settings> saved_architecture(const TensorFile& file) {
  if (!file.metadata.contains(weights_version_key)) return std::nullopt;
  if (file.metadata.at(weights_version_key) != weights_version) {
    throw InputError("{} has format version {}, and this lockstep reads version {}", file.label,
                     file.metadata.at(weights_version_key), weights_version);
  }
  Settings settings;
  for (const auto& [key, value] : file.metadata) {
    if (key.starts_with(setting_prefix)) settings.set(key.substr(setting_prefix.size()), value);
  }
  // Without this setting GIN's MLP has a ReLU, whatever the default for new models is.
  if (file.tensors.contains("convs.0.nn.lins.0.weight") && settings.text_or("activation", "relu") != "relu")
    settings.fill_from({{"mlp-activation", "relu"}});
  return settings;
}

}  // namespace lockstep
