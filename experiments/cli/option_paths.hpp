#pragma once
// The files that a command reads and writes, derived from the declarations of its options.

#include <string>
#include <vector>

#include "partitions/support/option.hpp"

namespace lockstep {

struct Command;

struct OptionPath {
  std::string option;  // as a message names it, such as "--output"
  std::string path;
  bool is_output = false;
  bool is_output_directory = false;
  const char* suffixes = "";  // see Option
};

/// Returns the inputs and then the outputs that `settings` name.
std::vector<OptionPath> list_option_paths(const Command& command, const Settings& settings);

/// Returns the files that reading `path` may open: those in a directory, or a file and its companion files.
std::vector<std::string> list_input_files(const std::string& path);

/// Returns `path` itself, or if it is a directory the files in it whose uncompressed name ends in `suffix`.
std::vector<std::string> list_files_with_suffix(const std::string& path, const std::string& suffix);

/// Returns the items of a comma-separated list of partitioners that are not the names of methods.
std::vector<std::string> list_partition_paths(const std::string& partitioners, const Settings& settings);

/// Throws InputError if an output is also an input or another output, has a suffix of another format, or
/// cannot be written. Creates nothing.
void validate_paths(const Command& command, const Settings& settings);

}  // namespace lockstep
