#pragma once

#include <map>
#include <string>
#include <vector>

#include "partitions/support/errors.hpp"
#include "partitions/support/text.hpp"

namespace lockstep {

/// All entries of one kind, by name. An `Entry` has a `name` and a static `kind`, such as "generator".
template <class Entry>
class Registry {
 public:
  static std::map<std::string, Entry>& entries() {
    static std::map<std::string, Entry> all;
    return all;
  }
  static std::vector<std::string> names() {
    std::vector<std::string> all;
    for (const auto& entry : entries()) all.push_back(entry.first);
    return all;
  }
  static bool has(std::string_view name) { return entries().contains(std::string(name)); }
  static const Entry& get(std::string_view name) {
    if (!has(name))
      throw InputError("unknown {} {}; {}", Entry::kind, in_quotes(name), suggest(name, names()));
    return entries().at(std::string(name));
  }
};

/// A constant of this type at namespace scope adds its entry before `main` starts.
template <class Entry>
struct Register {
  explicit Register(const Entry& entry) { Registry<Entry>::entries().insert_or_assign(entry.name, entry); }
};

}  // namespace lockstep
