#include "models/learned/model.hpp"

#include <algorithm>

#include "models/learned/augmentation.hpp"
#include "models/learned/stack.hpp"
#include "models/learned/supervision.hpp"

namespace lockstep {
namespace {

void add_wrapped(const Wrapper& wrapper, Model model) {
  const bool wanted = wrapper.bases.empty() || std::ranges::contains(wrapper.bases, model.name);
  if (!wanted || !model.is_plain_layer()) return;
  model.base = model.name;
  wrapper.wrap(model);
  Registry<Model>::entries().insert_or_assign(model.name, model);
}

}  // namespace

template <>
Register<Model>::Register(const Model& entry) {
  Registry<Model>::entries().insert_or_assign(entry.name, entry);
  for (const auto& wrapper : Registry<Wrapper>::entries()) add_wrapped(wrapper.second, entry);
}

template <>
Register<Wrapper>::Register(const Wrapper& entry) {
  Registry<Wrapper>::entries().insert_or_assign(entry.name, entry);
  for (const std::string& name : Registry<Model>::names()) add_wrapped(entry, Registry<Model>::get(name));
}

ModelOutput network(const Learner& self, const Scope& weights, const Model& model, const Settings& settings,
                    Subject subject, size_t outputs) {
  return supervised(self, model, settings, Stack(self, weights, settings, subject, outputs).run(model));
}

void fill_defaults(Settings& settings, const Model& model, Subject subject, const DataSizes& data) {
  const bool collection = subject == Subject::graph || (subject == Subject::node && data.graphs > 1);
  if (subject == Subject::edge || subject == Subject::link) {
    settings.fill_from({{"hidden", "64"}, {"dropout", "0"}, {"weight-decay", "0"}});
  }
  constexpr int64_t large_collection = 10'000;
  if (collection && data.graphs < large_collection) settings.fill_from(model.defaults_on_small_collections);
  settings.fill_from(collection ? model.defaults_on_collections : model.defaults_on_one_graph)
      .fill_from(model.defaults);
  if (collection) {
    settings.fill_from({{"layers", "4"},
                        {"norm", "batch"},
                        {"encoder", "true"},
                        {"residual", "true"},
                        {"head", "mlp"},
                        {"readout", "sum"},
                        {"dropout", "0"},
                        {"input-dropout", "0"},
                        {"lr", "0.001"},
                        {"schedule", "cosine"},
                        {"weight-decay", "0"},
                        {"epochs", "100"},
                        {"batch-size", "32"}});
  }
  settings.fill_from({{"layers", "2"},
                      {"hidden", "64"},
                      {"norm", "none"},
                      {"head", "none"},
                      {"activation", "relu"},
                      {"dropout", "0.5"},
                      {"lr", "0.01"},
                      {"schedule", "constant"},
                      {"epochs", "200"},
                      {"optimiser", "adam"},
                      {"weight-decay", "0.0005"},
                      {"message-bits", "32"}});
  if (!settings.has("input-dropout")) settings.set("input-dropout", settings.text("dropout"));
  // If all nodes are alike, batch norm has no variance and would magnify the lag of its running means.
  if (!model.architecture && settings.text_or("inputs", "") == "constant" && !is_augmented(settings))
    settings.fill_from({{"refresh-norms", "yes"}});
  if (model.fit_to_data) model.fit_to_data(settings, data);
  // A training without labels must not pick its epoch by them.
  if (settings.has("problem"))
    settings.fill_from({{"select", settings.text_or("supervision", "") == "loss" ? "last" : "loss"}});
}

}  // namespace lockstep
