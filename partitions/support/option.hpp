#pragma once

#include <string>
#include <utility>
#include <vector>

namespace lockstep {

class Settings;

/// A setting as the help shows it, and the files that it names. An option whose `value` is FILE, GRAPH, DATA
/// or PATH names an input, unless it is declared as an output.
struct Option {
  /// Returns the paths that `value` stands for. The path of an output directory ends in a slash.
  using ListPaths = std::vector<std::string> (*)(const std::string& value, const Settings& settings);

  std::string name;
  std::string value;  // what the help calls its value; empty for a flag
  std::string help;
  std::string heading = {};  // of the help's section that shows it; empty for the first
  bool is_output = false;
  ListPaths list_paths = nullptr;  // null if the value itself is the only path
  const char* suffixes = "";       // that an output file may have, separated by spaces; empty for any
};
using Options = std::vector<Option>;

inline Options under_heading(const std::string& heading, Options options) {
  for (Option& option : options) option.heading = heading;
  return options;
}

inline Option make_input_option(Option option, Option::ListPaths list_paths) {
  option.list_paths = list_paths;
  return option;
}

inline Option make_output_file_option(std::string name, const char* suffixes, std::string help) {
  return {std::move(name), "FILE", std::move(help), {}, true, nullptr, suffixes};
}

inline Option make_output_directory_option(std::string name, std::string help,
                                           Option::ListPaths list_paths = nullptr) {
  return {std::move(name), "DIR", std::move(help), {}, true, list_paths};
}

/// The same option, accepted but left out of the help.
inline Option make_hidden_option(Option option) {
  option.help.clear();
  option.heading.clear();
  return option;
}

}  // namespace lockstep
