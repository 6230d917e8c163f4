#pragma once

#include <algorithm>

#include "partitions/support/option.hpp"
#include "partitions/support/registry.hpp"
#include "partitions/support/settings.hpp"

namespace lockstep {

/// The options of all registered entries. Where several explain one name differently, the help has each text.
template <class Entry>
Options own_options_of() {
  Options all;
  for (const auto& entry : Registry<Entry>::entries()) {
    for (const Option& option : entry.second.options) {
      const auto known = std::ranges::find(all, option.name, &Option::name);
      if (known == all.end()) {
        all.push_back(option);
      } else if (!known->help.contains(option.help)) {
        known->help += "; " + option.help;
      }
    }
  }
  return all;
}

/// Those of one entry, if there is one of that name.
template <class Entry>
Options options_of_entry(const std::string& name) {
  return Registry<Entry>::has(name) ? Registry<Entry>::get(name).options : Options();
}

/// Refuses an option that only other entries than the chosen one have.
template <class Entry>
void refuse_options_of_others(const Entry& chosen, const Settings& given) {
  for (const Option& option : own_options_of<Entry>()) {
    if (given.has(option.name) && !std::ranges::contains(chosen.options, option.name, &Option::name))
      throw InputError("{} has no use for --{}", chosen.name, option.name);
  }
}

}  // namespace lockstep
