#pragma once
// The files that the runs of one study read and write.

#include <span>

#include "experiments/studies/run_folder.hpp"

namespace lockstep {

/// Refuses a study in which a run would overwrite one of `reserved_paths`, or a file that an earlier run
/// reads or writes.
void require_distinct_run_files(std::span<Run* const> runs, const std::vector<std::string>& reserved_paths);

/// Sets each run's `fingerprint`: a hash of the program and of the content of its input files. An input that
/// an earlier run writes counts as that run's name and fingerprint, so it need not exist.
void assign_fingerprints(std::span<Run* const> runs, const std::string& results_directory);

}  // namespace lockstep
