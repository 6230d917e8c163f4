#pragma once

#include "partitions/support/registry.hpp"
#include "partitions/support/settings.hpp"

namespace lockstep {

/// Defaults of `train` for one model on one generated task. They come before the task's and the model's own.
struct Tuning {
  static constexpr const char* kind = "tuning";
  std::string name;
  Settings defaults;

  static std::string name_of(const std::string& model, const std::string& task) {
    return model + " on " + task;
  }
  /// Empty if none is registered.
  static Settings of(const std::string& model, const std::string& task) {
    const std::string name = name_of(model, task);
    return Registry<Tuning>::has(name) ? Registry<Tuning>::get(name).defaults : Settings();
  }
};

}  // namespace lockstep
