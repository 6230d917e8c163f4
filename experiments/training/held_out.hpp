#pragma once
// What it takes to find again the examples that a training held out.

#include <bit>

#include "experiments/tasks/examples.hpp"
#include "experiments/training/data_fingerprint.hpp"
#include "partitions/support/errors.hpp"
#include "partitions/support/text.hpp"
#include "runtime/training/tensor_file.hpp"

namespace lockstep {

inline SplitChoice split_choice(const Settings& settings, int64_t fold) {
  return {settings.integer_or("folds", 0, 2), fold,
          settings.has("patience") || settings.text_or("select", "last") != "last"};
}

/// Saved with the weights, which are those of that seed's first fold.
struct TrainedOn {
  uint64_t seed = 0;
  uint64_t fingerprint = 0;                            // of the data
  std::optional<uint64_t> attribute_fingerprint = {};  // absent from files of version 0.1.0

  /// Both are collective.
  static TrainedOn from_data(const Dataset& data, uint64_t seed) {
    return {seed, fingerprint_of(data), compute_attribute_fingerprint(data)};
  }
  bool matches_data(const Dataset& data) const {
    return fingerprint_of(data) == fingerprint &&
           (!attribute_fingerprint || compute_attribute_fingerprint(data) == *attribute_fingerprint);
  }

  TensorFile noted_in(TensorFile file) const {
    file.metadata[seed_key] = std::to_string(seed);
    file.metadata[data_key] = std::to_string(std::bit_cast<int64_t>(fingerprint));
    if (attribute_fingerprint)
      file.metadata[attributes_key] = std::to_string(std::bit_cast<int64_t>(*attribute_fingerprint));
    return file;
  }

  static TrainedOn of(const TensorFile& file) {
    const auto number = [&](const char* key) {
      const auto found = file.metadata.contains(key) ? to_integer(file.metadata.at(key)) : std::nullopt;
      if (!found)
        throw InputError("{} does not say what it was trained on; save it with `train`", file.label);
      return static_cast<uint64_t>(*found);
    };
    return {number(seed_key), number(data_key),
            file.metadata.contains(attributes_key) ? std::optional(number(attributes_key)) : std::nullopt};
  }

 private:
  static constexpr const char* seed_key = "lockstep.seed";
  static constexpr const char* data_key = "lockstep.data";
  static constexpr const char* attributes_key = "lockstep.data-attributes";
};

}  // namespace lockstep
