#pragma once
// Extra inputs that break the symmetries which hold any layer to colour refinement: the setting "augment".

#include <map>

#include "models/learned/model.hpp"

namespace lockstep {

/// The node's features, with its id or a random number, or without its coordinates.
NodeValue augmented_features(const Learner& self, const Settings& settings);

bool is_augmented(const Settings& settings);
bool augments_ports(const Settings& settings);
[[noreturn]] void refuse_port_augmentation(const Settings& settings, std::string_view model);

/// Mixes incoming messages with port numbers or angles, by new weights for each broadcast.
class PortAugmentation {
 public:
  PortAugmentation(Scope weights, const Settings& settings)
      : weights_(std::move(weights)), settings_(settings) {}

  /// The same node or virtual node, with that on its ports. It must not outlive this.
  Learner of(const Learner& on);
  bool was_used() const { return broadcasts_ > 0; }

 private:
  PortValue features(const Learner& on, Hearing hearing) const;

  Scope weights_;
  const Settings& settings_;
  std::map<Hearing, PortValue> known_;
  size_t broadcasts_ = 0;
};

}  // namespace lockstep
