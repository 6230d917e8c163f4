#pragma once

#include "models/learned/blocks.hpp"
#include "partitions/support/settings.hpp"

namespace lockstep {

/// The activation that the setting `key` names, or ReLU if it is absent.
inline NodeValue apply_activation(const Settings& settings, const std::string& key, NodeValue x) {
  if (!settings.has(key)) return relu(x);
  const std::string& name = settings.choice(key, {"relu", "elu", "tanh"});
  if (name == "elu") return elu(x);
  return name == "tanh" ? tanh(x) : relu(x);
}

/// `norm` and then that activation, or with the setting "act-first" the other way round.
inline NodeValue apply_norm_and_activation(const Scope& weights, Norm norm, const Settings& settings,
                                           const std::string& activation_key, NodeValue x) {
  return settings.flag("act-first")
             ? normalised(weights, apply_activation(settings, activation_key, x), norm)
             : apply_activation(settings, activation_key, normalised(weights, x, norm));
}

}  // namespace lockstep
