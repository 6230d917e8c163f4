#pragma once
// An experiment file as it is written. docs/studies.md describes it.

#include "experiments/cli/command.hpp"

namespace lockstep {

constexpr size_t most_runs = 100'000;

/// A key with the values that it takes in turn.
struct Axis {
  std::string name;
  std::vector<std::string> values = {};
  uint32_t line = 0;
  bool is_variable = false;
};

/// The top of a file, or a table in it that is named after a command.
struct Grid {
  const Command* command = nullptr;
  uint32_t line = 0;
  bool is_left_out = false;
  std::vector<Axis> axes = {};
  Settings table = {};  // `row`, `column` and `figure`
  std::vector<Grid> nested = {};
};

/// Does the work, and adds the place to its complaints.
template <class Work>
void at_line(const std::string& path, uint32_t line, const Work& work) {
  try {
    work();
  } catch (const InputError& problem) {
    throw InputError("{}, line {}: {}", path, line, problem.what());
  }
}

/// By row and column. A figure without a column is that of the whole row.
using PublishedFigures = std::map<std::pair<std::string, std::string>, std::string>;

struct GridFile {
  std::string path;
  Grid top;  // its keys are already passed on to the grids in it
  PublishedFigures published;
};

/// Its quick or its full form.
GridFile read_grid_file(const std::string& path, bool quick);

/// The file's own table of options for `experiment`.
Settings read_experiment_options(const std::string& path);

}  // namespace lockstep
