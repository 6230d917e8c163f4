#pragma once
// The runs that experiment files ask for.

#include <memory>

#include "experiments/studies/grid_file.hpp"
#include "experiments/studies/run_folder.hpp"

namespace lockstep {

/// Where a run's figures go in a file's table. The labels still have placeholders, which may name results.
struct CellRule {
  std::shared_ptr<const GridFile> file;
  std::string row;
  std::string column;
  std::vector<std::string> figures;
  Settings::Values placeholders;
};

struct GridPoint {
  Run run;
  Settings variables = {};           // the `vary` values that its options use
  std::optional<size_t> outer = {};  // the place of the run that it is nested in
  bool lacks_data = false;           // it needs {datasets}, and there is no such folder
  std::vector<CellRule> cells = {};
};

struct GridChoices {
  Settings defaults = {};  // for what a file leaves open
  bool quick = false;
  std::string results = {};   // the folder for {results}
  std::string datasets = {};  // and that for {datasets}, if there is one
};

/// Every run once, in the order of the files.
std::vector<GridPoint> read_grids(const std::vector<std::string>& paths, const GridChoices& choices);

std::vector<Run*> list_runs(std::vector<GridPoint>& points);

/// Returns the paths of the tables that an experiment writes.
std::vector<std::string> list_table_paths(const std::string& results_directory);

/// One spelling for out, out/ and ./out, since a run is recognised by the paths in its options.
std::string plain_path(const std::string& path);

/// Of the options that all commands have, those that say how to run rather than what to print.
Settings handed_down(const Settings& settings);

}  // namespace lockstep
