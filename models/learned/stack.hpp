#pragma once

#include "models/learned/model.hpp"

namespace lockstep {

/// The parts of a network that all models share, as the options of `train` shape them. A plain model is
/// `predict(states(self, layer, input()))`; an architecture uses the parts that it wants.
class Stack {
 public:
  Stack(const Learner& node, const Scope& scope, const Settings& options, Subject about, size_t output_width)
      : self(node), weights(scope), settings(options), subject(about), outputs(output_width) {}

  const Learner& self;
  const Scope& weights;
  const Settings& settings;
  const Subject subject;
  const size_t outputs;
  /// If given, it is shown the states from which the model predicts.
  std::function<void(const std::vector<NodeValue>&)> watch;

  // Each is read when it is used, so that `train` can name the options that had no effect.
  size_t hidden() const;
  size_t layers() const;
  Norm norm() const;
  float dropout_rate() const;
  bool has_head(std::string_view name) const;

  /// The whole model: its architecture, or the plain stack of its layer.
  ModelOutput run(const Model& model) const;
  /// The features, after their dropout and the encoder.
  NodeValue input() const;
  /// `h` and each layer's result after norm, activation, dropout and residual. `on` is `self` or an overlay.
  std::vector<NodeValue> states(const Learner& on, const LayerCode& layer, NodeValue h) const;
  /// The same, where `before_layer` gives each layer's overlay and its input there.
  using BeforeLayer = std::function<std::pair<Learner, NodeValue>(NodeValue)>;
  std::vector<NodeValue> states(const BeforeLayer& before_layer, const LayerCode& layer, NodeValue h) const;
  /// Whether it adds nothing to the layers but functions of a node's state: no coins, nothing on the ports.
  bool only_maps_states() const;
  /// Readout and head, from states of `self`. Only per-layer heads read more than the last.
  Operation* predict(const std::vector<NodeValue>& states) const;

  /// For an architecture whose last layer cannot give the outputs: refuses --head none.
  void require_head() const;

  NodeValue activated(NodeValue x) const;
  GraphValue readout(NodeValue h) const;

 private:
  bool on_pairs() const { return subject == Subject::edge || subject == Subject::link; }
  size_t head_width() const { return on_pairs() ? hidden() : outputs; }
  template <class Pool>
  auto head(const std::vector<NodeValue>& states, const Pool& pool) const;

  mutable bool augmented_a_message_ = false;
};

}  // namespace lockstep
