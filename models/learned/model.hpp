#pragma once

#include <functional>
#include <optional>
#include <string>

#include "models/learned/blocks.hpp"
#include "partitions/support/option.hpp"
#include "partitions/support/registry.hpp"
#include "partitions/support/settings.hpp"
#include "runtime/learned/learner.hpp"
#include "runtime/training/model_output.hpp"

namespace lockstep {

class Stack;

/// What a layer is told about its place in the network.
struct Layer {
  Scope weights;
  size_t width;    // of its result
  bool is_output;  // its result is the prediction itself
  Norm norm;
  const Settings& settings;
  std::optional<PortValue>& edge_state;  // what the layer before left on the ports
};

using LayerCode = std::function<NodeValue(const Learner& self, const Layer& layer, NodeValue h)>;

/// What a model's defaults may depend on.
struct DataSizes {
  int64_t graphs = 1;
  int64_t nodes = 0;
};

/// What ends a prediction: the last layer, a budget of repeated rounds, or within that budget the round in
/// which no node has anything new to say.
enum class Stopping { fixed_depth, budget, quiet };

/// A kind of layer or a whole architecture, and the settings with which it trains well.
struct Model {
  static constexpr const char* kind = "model";
  std::string name;
  std::string summary;
  LayerCode layer = {};
  /// If given, it replaces the plain stack of `layer`.
  std::function<ModelOutput(const Stack&)> architecture = {};
  /// Its own options of `train`, which are saved with the weights. Models may share a name.
  Options options = {};
  Settings defaults = {};
  Settings defaults_on_one_graph = {};  // these two come before `defaults`
  Settings defaults_on_collections = {};
  Settings defaults_on_small_collections = {};  // of under 10,000 graphs; before all of those
  /// Fills in what is still open after all other defaults.
  std::function<void(Settings&, const DataSizes&)> fit_to_data = {};
  bool reads_edges = true;              // their features; false spares loading them
  bool scales_by_edge_weights = false;  // with --edge-weights, its only edge feature is the weight
  bool reads_labels = false;            // those of the training nodes, as an input
  bool single_round = false;    // and no coins and no edge state, which lets the engine merge equal lanes
  bool follows_states = false;  // it can be trained on a designed program's state after each round
  Stopping stopping = Stopping::fixed_depth;
  std::string base = {};  // the model that a wrapper made it from

  bool is_plain_layer() const { return !architecture && base.empty() && !reads_labels; }
};

/// The one that the setting "model" names.
inline const Model& model_of(const Settings& settings) {
  return Registry<Model>::get(settings.text("model"));
}

/// Makes a further model from each plain layer, as drop-gin from gin.
struct Wrapper {
  static constexpr const char* kind = "wrapper";
  std::string name;
  /// Renames and changes a copy of the base model.
  void (*wrap)(Model& model);
  std::vector<std::string> bases = {};  // if it is not for all
};

// Whichever of a layer and a wrapper is registered second adds their combination.
template <>
Register<Model>::Register(const Model& entry);
template <>
Register<Wrapper>::Register(const Wrapper& entry);

/// What the predictions are about.
enum class Subject { node, graph, edge, link };

/// The whole node program. `settings` are the options of `train`.
ModelOutput network(const Learner& self, const Scope& weights, const Model& model, const Settings& settings,
                    Subject subject, size_t outputs);

/// Fills in what `settings` leave open about a model and its training.
void fill_defaults(Settings& settings, const Model& model, Subject subject, const DataSizes& data = {});

}  // namespace lockstep
