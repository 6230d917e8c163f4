#include "experiments/cli/option_paths.hpp"

#include <unistd.h>

#include <filesystem>
#include <set>

#include "experiments/cli/arguments.hpp"
#include "partitions/io/file_identity.hpp"
#include "partitions/io/output_file.hpp"
#include "partitions/io/output_target.hpp"

namespace lockstep {
namespace {

/// Returns the options of `command` that name files, inputs first. Cached, since a study asks for each run.
const Options& get_path_options(const Command& command) {
  static std::map<std::string, Options> options_by_command;
  const auto [entry, is_new] = options_by_command.try_emplace(command.name);
  Options& options = entry->second;
  if (!is_new) return options;
  options = all_options(command);
  options.push_back(command.argument);
  std::erase_if(options, [](const Option& option) {
    return !option.is_output && option.list_paths == nullptr &&
           !std::ranges::contains(std::array{"FILE", "GRAPH", "DATA", "PATH"}, option.value);
  });
  std::ranges::stable_sort(options, {}, &Option::is_output);
  return options;
}

/// A name without a suffix, or with a number as in graph.part.4, promises no format.
void require_allowed_suffix(const OptionPath& output) {
  const std::string suffix = get_suffix(output.path);
  const std::vector<std::string> allowed = split(output.suffixes, ' ');
  if (allowed.empty() || suffix.find_first_not_of(".0123456789") == std::string::npos ||
      std::ranges::contains(allowed, suffix))
    return;
  throw InputError("{} cannot write the suffix {} of {}; the name must end in {}", output.option,
                   in_quotes(suffix), output.path, joined(allowed, " or "));
}

void require_no_overwritten_input(const std::vector<OptionPath>& paths) {
  std::map<std::string, const OptionPath*> outputs_by_key;
  for (const OptionPath& output : paths) {
    if (output.is_output && !output.is_output_directory) outputs_by_key[get_file_key(output.path)] = &output;
  }
  for (const OptionPath& input : paths) {
    if (input.is_output || outputs_by_key.empty()) continue;
    for (const std::string& file : list_input_files(input.path)) {
      const auto output = outputs_by_key.find(get_file_key(file));
      if (output == outputs_by_key.end()) continue;
      throw InputError("{} {} would overwrite the input file {} of {}; give another path",
                       output->second->option, output->second->path, file, input.option);
    }
  }
}

/// Outputs may share a directory or a stream, since neither is replaced.
void require_distinct_outputs(const std::vector<OptionPath>& paths) {
  std::map<std::string, std::string> options_by_key{{get_file_key("/dev/stderr"), "standard error"}};
  options_by_key[get_file_key("/dev/stdout")] = "standard output";
  const auto require_unclaimed = [&](const OptionPath& output, const std::string& path) {
    const auto owner = options_by_key.find(get_file_key(path));
    if (owner == options_by_key.end()) return;
    throw InputError("{} and {} both write to {}; give each output its own path", owner->second,
                     output.option, path);
  };
  for (const OptionPath& file : paths) {
    if (!file.is_output || file.is_output_directory || is_stream(file.path)) continue;
    require_unclaimed(file, file.path);
    options_by_key[get_file_key(file.path)] = file.option;
  }
  for (const OptionPath& directory : paths) {
    if (!directory.is_output_directory) continue;
    for (std::filesystem::path path = resolve_path(directory.path); path.has_filename();
         path = path.parent_path())
      require_unclaimed(directory, path);
  }
}

/// A directory that does not exist yet is tested at its nearest existing ancestor, and so are its files.
void require_writable_outputs(const std::vector<OptionPath>& paths) {
  namespace fs = std::filesystem;
  std::set<fs::path> missing_directories;
  for (const OptionPath& directory : paths) {
    if (!directory.is_output_directory) continue;
    std::error_code error;
    fs::path ancestor = resolve_path(directory.path);
    for (; !fs::exists(ancestor, error) && ancestor.has_filename(); ancestor = ancestor.parent_path())
      missing_directories.insert(ancestor);
    try {
      require_writable({}, ancestor / fmt::format("lockstep-{}", getpid()));
    } catch (const InputError& problem) {
      const std::string_view message = problem.what();
      throw InputError("cannot write in the directory {} of {}{}", directory.path, directory.option,
                       message.substr(message.rfind(": ")));
    }
  }
  for (const OptionPath& file : paths) {
    if (file.is_output && !file.is_output_directory &&
        !missing_directories.contains(fs::path(resolve_path(file.path)).parent_path()))
      require_writable({}, file.path);
  }
}

}  // namespace

std::vector<OptionPath> list_option_paths(const Command& command, const Settings& settings) {
  std::vector<OptionPath> paths;
  for (const Option& option : get_path_options(command)) {
    if (!settings.has(option.name)) continue;
    const std::string& value = settings.values().at(option.name);
    const std::string label =
        option.name == command.argument.name ? "the argument " + option.value : "--" + option.name;
    if (value.empty() && option.is_output) throw InputError("{} needs a path, not an empty value", label);
    if (value.empty()) continue;
    const bool has_directory = option.is_output && option.value == "DIR";
    for (const std::string& path : option.list_paths != nullptr
                                       ? option.list_paths(value, settings)
                                       : std::vector{has_directory ? value + "/" : value})
      paths.push_back({label, path, option.is_output, has_directory && path.ends_with('/'), option.suffixes});
  }
  return paths;
}

std::vector<std::string> list_input_files(const std::string& path) {
  std::error_code error;
  std::vector<std::string> files;
  if (std::filesystem::is_directory(path, error)) {
    // No data set contains these formats, so a command may write them beside its data more than once.
    const std::array output_suffixes{".safetensors", ".part", ".html", ".svg"};
    for (const InputFile& file : list_files(path)) {
      if (!std::ranges::contains(output_suffixes, get_suffix(file.path))) files.push_back(file.path);
    }
    return files;
  }
  files.push_back(path);
  if (get_suffix(path) != ".e" && get_suffix(path) != ".v") return files;
  for (const char* const suffix : {".e", ".v", ".properties"}) {  // a Graphalytics graph has three files
    const std::string name = std::filesystem::path(InputFile{path}.plain_name()).replace_extension(suffix);
    if (const auto companion = find_sibling({path}, name)) files.push_back(companion->path);
  }
  return files;
}

std::vector<std::string> list_files_with_suffix(const std::string& path, const std::string& suffix) {
  std::error_code error;
  if (!std::filesystem::is_directory(path, error)) return {path};
  std::vector<std::string> files = list_input_files(path);
  std::erase_if(files, [&](const std::string& file) { return get_suffix(file) != suffix; });
  return files;
}

std::vector<std::string> list_partition_paths(const std::string& partitioners, const Settings& /*settings*/) {
  std::error_code error;
  std::vector<std::string> paths =
      std::filesystem::exists(partitioners, error) ? std::vector{partitioners} : split(partitioners, ',');
  std::erase_if(paths, is_partition_method);
  return paths;
}

void validate_paths(const Command& command, const Settings& settings) {
  const std::vector<OptionPath> paths = list_option_paths(command, settings);
  require_no_overwritten_input(paths);
  require_distinct_outputs(paths);
  std::ranges::for_each(paths, require_allowed_suffix);
  require_writable_outputs(paths);
}

}  // namespace lockstep
