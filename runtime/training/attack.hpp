#pragma once

#include <algorithm>
#include <random>
#include <span>

#include "partitions/support/random.hpp"
#include "partitions/support/settings.hpp"

namespace lockstep {

/// What a faulty worker sends in place of its gradient.
struct Attack {
  enum class Kind { gaussian, reverse, label_flip, nan };
  Kind kind = Kind::gaussian;
  float strength = 0;

  /// From "gaussian:sd=200", "reverse:scale=1", "label-flip" or "nan".
  static Attack of(std::string_view spec) {
    const Settings name{{"attack", Settings::spec_name(spec)}};
    const auto kind =
        static_cast<Kind>(name.index_of("attack", {"gaussian", "reverse", "label-flip", "nan"}));
    const auto parameter = [spec](const std::string& key, double absent) {
      return static_cast<float>(Settings::of_spec(spec, {key}).real_or(key, absent, 0, 1e12));
    };
    if (kind == Kind::gaussian) return {kind, parameter("sd", 200)};
    if (kind == Kind::reverse) return {kind, parameter("scale", 1)};
    Settings::of_spec(spec, {});  // refuses any parameter
    return {kind};
  }

  bool needs_gradient() const { return kind == Kind::reverse || kind == Kind::label_flip; }

  /// Flipped labels have done their harm before.
  void corrupt(std::span<float> gradient, uint64_t key) const {
    if (kind == Kind::gaussian) {
      Coins coins(key, 0);
      std::normal_distribution<float> normal;  // several times faster than the coins' own, which is in double
      std::ranges::generate(gradient, [&] { return strength * normal(coins); });
    }
    if (kind == Kind::reverse) {
      for (float& value : gradient) value *= -strength;
    }
    if (kind == Kind::nan) std::ranges::fill(gradient, NAN);
  }
};

}  // namespace lockstep
