#include "partitions/support/settings.hpp"

#include <algorithm>
#include <cmath>

#include "partitions/support/errors.hpp"
#include "partitions/support/text.hpp"

namespace lockstep {

Settings Settings::of_spec(std::string_view spec, const std::vector<std::string>& known) {
  const std::string name = spec_name(spec);
  Settings settings;
  settings.prefix_ = name + ":";
  for (const std::string& item : split(spec.substr(std::min(name.size() + 1, spec.size())), ',')) {
    const size_t equals = item.find('=');
    if (equals == std::string::npos) throw InputError("{}: write {} as key=value", name, in_quotes(item));
    const std::string key(trimmed(item.substr(0, equals)));
    if (!std::ranges::contains(known, key)) {
      throw InputError("{} has no parameter {}; {}", name, in_quotes(key), suggest(key, known));
    }
    if (settings.has(key)) throw InputError("{}: {} is given twice", name, key);
    settings.set(key, std::string(trimmed(item.substr(equals + 1))));
  }
  return settings;
}

Settings& Settings::fill_from(const Settings& defaults) {
  values_.insert(defaults.values_.begin(), defaults.values_.end());
  return *this;
}

const std::string& Settings::text(const std::string& key) const {
  if (!has(key)) throw InputError("{}{} is required", prefix_, key);
  read_.insert(key);
  return values_.at(key);
}

std::string Settings::text_or(const std::string& key, const std::string& absent) const {
  return has(key) ? text(key) : absent;
}

const std::string& Settings::choice(const std::string& key, const std::vector<std::string>& choices) const {
  const std::string& value = text(key);
  if (!std::ranges::contains(choices, value)) {
    throw InputError("{}{} cannot be {}; {}", prefix_, key, in_quotes(value), suggest(value, choices));
  }
  return value;
}

size_t Settings::index_of(const std::string& key, const std::vector<std::string>& choices) const {
  return std::ranges::find(choices, choice(key, choices)) - choices.begin();
}

bool Settings::flag(const std::string& key) const {
  return has(key) && index_of(key, {"yes", "no", "true", "false"}) % 2 == 0;
}

std::int64_t Settings::integer(const std::string& key, std::int64_t least, std::int64_t most) const {
  auto value = to_integer(text(key));
  if (const auto real = to_real(text(key)); !value && real && std::abs(*real) < 0x1p53) {
    if (*real == std::floor(*real)) value = static_cast<std::int64_t>(*real);  // such as 1e6
  }
  if (!value || *value < least || *value > most) {
    throw InputError(
        "{}{} must be a whole number {}, not {}", prefix_, key,
        most == unbounded ? fmt::format("of at least {}", least) : fmt::format("from {} to {}", least, most),
        in_quotes(text(key)));
  }
  return *value;
}

double Settings::real(const std::string& key, double least, double most) const {
  const auto value = to_real(text(key));
  if (!value || !(*value >= least && *value <= most)) {
    throw InputError("{}{} must be a number {}, not {}", prefix_, key,
                     most == std::numeric_limits<double>::max() ? fmt::format("of at least {}", least)
                                                                : fmt::format("from {} to {}", least, most),
                     in_quotes(text(key)));
  }
  return *value;
}

std::int64_t Settings::integer_or(const std::string& key, std::int64_t absent, std::int64_t least,
                                  std::int64_t most) const {
  return has(key) ? integer(key, least, most) : absent;
}

double Settings::real_or(const std::string& key, double absent, double least, double most) const {
  return has(key) ? real(key, least, most) : absent;
}

}  // namespace lockstep
