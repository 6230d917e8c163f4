#pragma once

#include "experiments/cli/command.hpp"

namespace lockstep {

struct Arguments {
  const Command* command = nullptr;  // null if only `text`, a help page or the version, was asked for
  Settings settings = {};
  std::string text = {};
};

/// `words` are those after the program's name.
Arguments parse_arguments(std::vector<std::string> words);

/// A command's own options with those that all commands have.
Options all_options(const Command& command);

/// The options in a TOML file: its top-level keys, and those in the table named after the command.
Settings read_config(const std::string& path, const Command& command);

}  // namespace lockstep
