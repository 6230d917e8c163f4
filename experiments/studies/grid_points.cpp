#include "experiments/studies/grid_points.hpp"

#include <filesystem>

#include "experiments/studies/placeholders.hpp"
#include "experiments/studies/run_files.hpp"

namespace lockstep {
namespace {

constexpr const char* no_datasets = "{datasets}";

/// What a grid takes from the run that it is nested in, or else from the command line.
struct Surroundings {
  Settings defaults;
  Settings::Values placeholders;
  std::optional<size_t> place = {};
  std::string name = {};
};

/// One value of each of a grid's axes.
class Combination {
 public:
  Combination(const std::string& path, const Grid& grid, size_t number, const Surroundings& outer,
              const std::string& run_name)
      : path_(path),
        axes_(grid.axes),
        chosen_(axes_.size()),
        point_{.run = {.command = grid.command->name, .outer = outer.name}, .outer = outer.place},
        placeholders_(outer.placeholders),
        launches_itself_(std::ranges::contains(grid.command->options, "ranks", &Option::name)) {
    for (size_t i = axes_.size(); i-- > 0; number /= axes_[i].values.size())
      chosen_[i] = axes_[i].values[number % axes_[i].values.size()];
    placeholders_["run"] = run_name;
    for (size_t i = 0; i < axes_.size(); ++i) {
      if (!axes_[i].is_variable) continue;
      at_line(path_, axes_[i].line, [&] {
        variables_[axes_[i].name] = placeholders_[axes_[i].name] = filled_in(*chosen_[i], outer.placeholders);
      });
    }
    for (size_t i = 0; i < axes_.size(); ++i) fill_in(i);
    point_.run.settings.fill_from(outer.defaults);
  }

  const GridPoint& point() const { return point_; }
  const Settings::Values& placeholders() const { return placeholders_; }

 private:
  /// After the keys that its value names.
  void fill_in(size_t i) {
    if (axes_[i].is_variable || !chosen_[i]) return;
    const std::string text = *std::exchange(chosen_[i], std::nullopt);
    for (size_t other = 0; other < axes_.size(); ++other) {
      const std::string& name = axes_[other].name;
      if (!text.contains("{" + name + "}")) continue;
      if (variables_.contains(name)) point_.variables.set(name, variables_.at(name));
      fill_in(other);
    }
    const std::string& key = axes_[i].name;
    at_line(path_, axes_[i].line, [&] {
      const std::string value = filled_in(text, placeholders_);
      if (!variables_.contains(key)) placeholders_[key] = value;
      if (value.contains(no_datasets)) point_.lacks_data = true;
      if (key != "ranks" || launches_itself_) return point_.run.settings.set(key, value);
      point_.run.ranks = static_cast<int>(Settings{{key, value}}.integer(key, 1, 1 << 20));
    });
  }

  const std::string& path_;
  const std::vector<Axis>& axes_;
  std::vector<std::optional<std::string>> chosen_;  // until it is filled in
  GridPoint point_;
  Settings::Values placeholders_;
  Settings::Values variables_;
  bool launches_itself_;
};

class RunList {
 public:
  void add_file(const std::string& path, const GridChoices& choices) {
    file_ = std::make_shared<GridFile>(read_grid_file(path, choices.quick));
    expand_within(file_->top,
                  {choices.defaults,
                   {{"results", plain_path(choices.results)},
                    {"datasets", choices.datasets.empty() ? no_datasets : plain_path(choices.datasets)}}});
  }

  std::vector<GridPoint> points() && { return std::move(points_); }

 private:
  void expand_within(const Grid& outer, const Surroundings& surroundings) {
    for (const Grid& grid : outer.nested) {
      if (outer.is_left_out || grid.is_left_out) continue;
      size_t count = 1;
      for (const Axis& axis : grid.axes) count = std::min(count * axis.values.size(), most_runs + 1);
      asked_ += count;
      if (asked_ > most_runs) throw InputError("{} asks for more than {} runs", file_->path, most_runs);
      for (size_t number = 0; number < count; ++number) add(grid, number, surroundings);
    }
  }

  void add(const Grid& grid, size_t number, const Surroundings& outer) {
    const std::string name = Combination(file_->path, grid, number, outer, "").point().run.name();
    const Combination chosen(file_->path, grid, number, outer, name);
    const auto [entry, is_new] = places_.emplace(chosen.point().run.name(), points_.size());
    if (is_new) points_.push_back(chosen.point());
    GridPoint& point = points_[entry->second];
    if (outer.place && points_[*outer.place].lacks_data) point.lacks_data = true;
    if (grid.table.has("figure")) {
      point.cells.push_back({file_, grid.table.text("row"), grid.table.text_or("column", ""),
                             split(grid.table.text("figure"), ','), chosen.placeholders()});
    }
    expand_within(grid,
                  {handed_down(point.run.settings), chosen.placeholders(), entry->second, entry->first});
  }

  std::shared_ptr<const GridFile> file_;
  std::vector<GridPoint> points_;
  std::map<std::string, size_t> places_;  // by the run's name
  size_t asked_ = 0;
};

}  // namespace

std::vector<GridPoint> read_grids(const std::vector<std::string>& paths, const GridChoices& choices) {
  RunList runs;
  for (const std::string& path : paths) runs.add_file(path, choices);
  std::vector<GridPoint> points = std::move(runs).points();
  std::vector<std::string> reserved_paths = list_table_paths(choices.results);
  append(reserved_paths, paths);
  require_distinct_run_files(list_runs(points), reserved_paths);
  return points;
}

std::vector<Run*> list_runs(std::vector<GridPoint>& points) {
  std::vector<Run*> runs(points.size());
  std::ranges::transform(points, runs.begin(), [](GridPoint& point) { return &point.run; });
  return runs;
}

std::vector<std::string> list_table_paths(const std::string& results_directory) {
  return {results_directory + "/results.csv", results_directory + "/cells.csv"};
}

std::string plain_path(const std::string& path) {
  const std::filesystem::path normal = std::filesystem::path(path).lexically_normal();
  return normal.has_filename() ? normal : normal.parent_path();
}

Settings handed_down(const Settings& settings) {
  Settings defaults;
  for (const char* const key : {"seed", "threads", "partitioner", "node-cost"}) {
    if (settings.has(key)) defaults.set(key, settings.text(key));
  }
  return defaults;
}

}  // namespace lockstep
