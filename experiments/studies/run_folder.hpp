#pragma once

#include "experiments/cli/command.hpp"

namespace lockstep {

/// One use of a command in a study.
struct Run {
  std::string command;
  Settings settings;
  int ranks = 1;
  int repeat = 0;            // tells equal runs apart
  std::string outer = {};    // the name of the run whose files it reads
  uint64_t fingerprint = 0;  // of the program and the input files; 0 until `assign_fingerprints`

  /// The same for the same run in any study, so that a finished one is recognised.
  std::string name() const;
  /// What follows `lockstep` on the command line.
  std::vector<std::string> arguments() const;
};

/// One word as a POSIX shell reads it back.
std::string shell_word(const std::string& word);
std::string shell_line(const std::vector<std::string>& words);

/// --launcher and --run-limit, which a RunFolder reads.
Options launch_options();

/// A study's records, one for each run. Runs are processes of their own, so that a crash ends only one, and
/// each writes its own record, so that none is lost between its end and the study's noticing.
class RunFolder {
 public:
  RunFolder(const std::string& path, const Settings& settings);

  std::string path(const std::string& name) const { return path_ + "/" + name; }
  /// With results, or else with the failure of the last attempt. A record of another fingerprint is outdated,
  /// and is not returned.
  std::optional<Json> record(const Run& run) const;
  bool has_results(const Run& run) const;
  /// Moves an outdated record into the subdirectory .outdated. Returns whether there was one.
  bool archive_outdated_record(const Run& run) const;

  /// Runs it and returns its record; it must have no results yet. That is null if a request to stop cut it
  /// short. Only a full disk and a launcher that is not there are errors. A run that names no thread count
  /// gets `threads`, unless that is 0. Several threads may call this at once.
  Json attempt(const Run& run, int threads = 0) const;
  /// The whole command line, with `usual_launcher` unless --launcher names another.
  std::vector<std::string> words(const Run& run, const std::string& usual_launcher) const;

 private:
  std::string record_path(const Run& run) const { return path(run.name() + ".json"); }
  std::optional<Json> read_stored_record(const Run& run) const;

  std::string path_;
  std::optional<std::string> launcher_;
  double limit_seconds_;
};

}  // namespace lockstep
