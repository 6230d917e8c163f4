#include "runtime/events/delays.hpp"

#include <algorithm>

#include "partitions/support/errors.hpp"
#include "partitions/support/random.hpp"
#include "partitions/support/settings.hpp"
#include "partitions/support/text.hpp"

namespace lockstep {

Delays::Delays(const std::string& spec) {
  constexpr int64_t longest = 1'000'000;
  const std::string name = Settings::spec_name(spec);
  const auto given = [&](const Settings& defaults) {
    std::vector<std::string> keys;
    for (const auto& entry : defaults.values()) keys.push_back(entry.first);
    Settings settings = Settings::of_spec(spec, keys);
    return settings.fill_from(defaults);
  };
  if (name == "constant") {
    least_ = most_ = given({{"ticks", "1"}}).integer("ticks", 1, longest);
  } else if (name == "uniform") {
    const Settings settings = given({{"min", "1"}, {"max", "10"}});
    least_ = settings.integer("min", 1, longest);
    most_ = settings.integer("max", least_, longest);
  } else if (name == "normal" || name == "exponential") {
    kind_ = name == "normal" ? Kind::normal : Kind::exponential;
    Settings defaults{{"min", "1"}, {"mean", "10"}};
    if (kind_ == Kind::normal) defaults.set("sd", "3");
    const Settings settings = given(defaults);
    least_ = settings.integer("min", 1, longest);
    mean_ = settings.real("mean", static_cast<double>(least_), longest);
    if (kind_ == Kind::normal) deviation_ = settings.real("sd", 0, longest);
  } else {
    throw InputError("unknown delays {}; {}", in_quotes(name),
                     suggest(name, {"constant", "uniform", "normal", "exponential"}));
  }
}

int64_t Delays::draw(uint64_t key, uint64_t subject) const {
  Coins coins(key, subject);
  if (kind_ == Kind::uniform)
    return least_ == most_ ? least_ : least_ + static_cast<int64_t>(coins.below(most_ - least_ + 1));
  if (kind_ == Kind::normal)
    return std::max<int64_t>(least_, std::llround(mean_ + deviation_ * coins.normal()));
  // In whole ticks the exponential distribution is the geometric one.
  const double beyond_least = mean_ - static_cast<double>(least_);
  if (beyond_least == 0) return least_;
  return least_ + static_cast<int64_t>(-std::log1p(-coins.real()) / std::log1p(1 / beyond_least));
}

}  // namespace lockstep
