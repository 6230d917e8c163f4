#include "experiments/studies/run_files.hpp"

#include <link.h>

#include <filesystem>
#include <set>

#include "experiments/cli/option_paths.hpp"
#include "partitions/io/file_identity.hpp"
#include "partitions/io/output_target.hpp"
#include "partitions/support/random.hpp"

namespace lockstep {
namespace {

/// Returns the executable and its shared libraries, except those of the operating system.
std::vector<std::string> list_program_files() {
  std::vector<std::string> files{"/proc/self/exe"};
  const auto add_library = [](dl_phdr_info* library, size_t /*size*/, void* list) {
    const std::string_view path = library->dlpi_name;
    const bool is_system_library = path.starts_with("/lib") || path.starts_with("/usr/lib");
    if (!is_system_library || path.contains("lockstep"))
      static_cast<std::vector<std::string>*>(list)->emplace_back(path);
    return 0;
  };
  dl_iterate_phdr(add_library, &files);
  return files;
}

/// Listed before MPI loads its plug-ins, so that the list is the same with and without a launcher.
const std::vector<std::string> program_files = list_program_files();

std::vector<OptionPath> list_run_paths(const Run& run) {
  return list_option_paths(Registry<Command>::get(run.command), run.settings);
}

class InputHasher {
 public:
  InputHasher(std::span<Run* const> runs, const std::string& results_directory)
      : results_prefix_(resolve_path(results_directory) + "/") {
    for (const Run* const run : runs) {
      for (const OptionPath& file : list_run_paths(*run)) {
        if (file.is_output && !file.is_output_directory) writers_.emplace(resolve_path(file.path), run);
      }
    }
  }

  uint64_t get_hash(const std::string& path) {
    const auto [entry, is_new] = hashes_.try_emplace(path);
    if (is_new) entry->second = hash_writers(resolve_path(path)) + hash_content(path);
    return entry->second;
  }

 private:
  /// Of the earlier runs that write this file, or into this directory. Later ones have no fingerprint yet.
  uint64_t hash_writers(const std::string& resolved_path) const {
    uint64_t sum = 0;
    const auto add_writer = [&](const Run& run) {
      if (run.fingerprint != 0) sum += random_key(run.fingerprint, run.name());
    };
    if (writers_.contains(resolved_path)) add_writer(*writers_.at(resolved_path));
    const std::string prefix = resolved_path + "/";
    for (auto entry = writers_.lower_bound(prefix);
         entry != writers_.end() && entry->first.starts_with(prefix); ++entry)
      add_writer(*entry->second);
    return sum;
  }

  /// Of the files that the study does not write itself.
  uint64_t hash_content(const std::string& path) const {
    std::error_code error;
    if (!std::filesystem::exists(path, error)) return 0;
    const bool is_in_results = (resolve_path(path) + "/").starts_with(results_prefix_);
    uint64_t sum = 0;
    for (const std::string& file : list_input_files(path)) {
      const std::string resolved_path = resolve_path(file);
      if (writers_.contains(resolved_path) || (!is_in_results && resolved_path.starts_with(results_prefix_)))
        continue;
      sum += random_key(hash_file(file), std::filesystem::path(file).lexically_relative(path).native());
    }
    return sum;
  }

  std::string results_prefix_;
  std::map<std::string, const Run*> writers_;  // by resolved path
  std::map<std::string, uint64_t> hashes_;
};

}  // namespace

void require_distinct_run_files(std::span<Run* const> runs, const std::vector<std::string>& reserved_paths) {
  std::set<std::string> reserved_keys;
  for (const std::string& path : reserved_paths) reserved_keys.insert(get_file_key(path));
  std::set<std::string> input_paths;
  std::set<std::string> input_keys;
  std::set<std::string> output_keys;
  for (const Run* const run : runs) {
    for (const OptionPath& file : list_run_paths(*run)) {
      if (!file.is_output && !input_paths.insert(file.path).second) continue;
      if (file.is_output_directory || is_stream(file.path)) continue;
      const std::string key = get_file_key(file.path);
      if (reserved_keys.contains(key))
        throw InputError("a run's {} names {}, which is a file of the study itself", file.option, file.path);
      if (!file.is_output) {
        input_keys.insert(key);
      } else if (!output_keys.insert(key).second) {
        throw InputError("several runs would write '{}'; put {{run}} in its name", file.path);
      } else if (input_keys.contains(key)) {
        throw InputError("a run's {} would overwrite the input file {}; give another path", file.option,
                         file.path);
      }
    }
  }
}

void assign_fingerprints(std::span<Run* const> runs, const std::string& results_directory) {
  static const uint64_t program_hash =
      std::ranges::fold_left(program_files, uint64_t{0},
                             [](uint64_t sum, const std::string& path) { return sum + hash_file(path); });
  InputHasher hasher(runs, results_directory);
  for (Run* const run : runs) {
    uint64_t fingerprint = program_hash;
    for (const OptionPath& file : list_run_paths(*run)) {
      if (!file.is_output) fingerprint = hash_of(fingerprint, hasher.get_hash(file.path));
    }
    run->fingerprint = fingerprint;
  }
}

}  // namespace lockstep
