#include "experiments/studies/cell_table.hpp"

#include <filesystem>
#include <set>

#include "experiments/studies/placeholders.hpp"
#include "experiments/studies/tidy_table.hpp"
#include "partitions/support/median.hpp"

namespace lockstep {
namespace {

struct Cell {
  std::array<std::string, 4> labels;  // table, row, column and figure
  std::string published;
  std::vector<double> samples = {};
  std::set<std::pair<size_t, size_t>> sources = {};  // the indices of the runs, and of the rows within them
  int64_t failed_count = 0;                          // samples that come from failed runs
  int64_t missing_count = 0;                         // samples that a run did not give

  /// A list gives a sample for each item. A null value was not measured.
  void add_samples(const Json& value, bool has_failed) {
    if (value.is_null()) ++missing_count;
    for (const Json& item : value) {
      if (item.is_null()) {
        ++missing_count;
        continue;
      }
      if (!item.is_boolean() && !item.is_number())
        throw InputError("its figure {} is not a number", in_quotes(labels.back()));
      samples.push_back(item.is_number() ? item.get<double>() : item.get<bool>() ? 1.0 : 0.0);
      failed_count += has_failed ? 1 : 0;
    }
  }
};

/// Every run with a record counts, since leaving out the failed ones would bias the means.
class CellTable {
 public:
  CellTable(const std::vector<GridPoint>& points, const RunFolder& folder)
      : points_(points), cpu_seconds_(points.size()) {
    for (size_t index = 0; index < points.size(); ++index) {
      const std::optional<Json> record = folder.record(points[index].run);
      if (!record) continue;
      cpu_seconds_[index] = record->value("cpu_seconds", 0.0);
      const std::vector<Json> rows = figures_by_row(*record);
      for (const CellRule& rule : points[index].cells) {
        try {
          for (size_t row = 0; row < rows.size(); ++row)
            add_row(rule, rows[row], {index, row}, record->contains("failure"));
        } catch (const InputError& problem) {
          throw InputError("{}", format_error(rule, index, problem.what()));
        }
      }
    }
    for (const auto& [metric, message] : errors_by_metric_) {
      if (!message.empty()) throw InputError("{}", message);
    }
  }

  Json json() && {
    // A run that several files ask for comes with the first.
    std::ranges::stable_sort(cells_, {}, [](const Cell& cell) { return cell.labels.front(); });
    Json all = Json::array();
    for (const Cell& cell : cells_) {
      const auto& [table, row, column, figure] = cell.labels;
      all.push_back({{"table", table},
                     {"row", row},
                     {"column", column},
                     {"figure", figure},
                     {"mean", mean_of(cell.samples)},
                     {"spread", cell.samples.size() > 1 ? deviation_of(cell.samples) : NAN},
                     {"published", cell.published},
                     {"samples", cell.samples.size()},
                     {"failed", cell.failed_count},
                     {"missing", cell.missing_count},
                     {"cpu_seconds", cpu_seconds_of(cell)}});
    }
    return all;
  }

 private:
  std::string format_error(const CellRule& rule, size_t run_index, const std::string& cause) const {
    return fmt::format("{} cannot take `{}` into its table: {}", rule.file->path,
                       shell_line(points_[run_index].run.arguments()), cause);
  }

  /// Some metrics exist only under some options, so a name is an error only if no run of the file has it.
  void validate_metric(const CellRule& rule, const std::string& metric, const Json& results,
                       size_t run_index) {
    const std::pair key{rule.file->path, metric};
    if (results.contains(metric)) {
      errors_by_metric_[key].clear();
    } else if (!errors_by_metric_.contains(key)) {
      std::vector<std::string> known;
      for (const auto& entry : results.items()) known.push_back(entry.key());
      errors_by_metric_[key] = format_error(
          rule, run_index, fmt::format("it has no figure {}; {}", in_quotes(metric), suggest(metric, known)));
    }
  }

  void add_row(const CellRule& rule, const Json& results, std::pair<size_t, size_t> source, bool has_failed) {
    Settings::Values names = rule.placeholders;
    for (const auto& [name, value] : results.items()) {
      if (value.is_primitive()) names.emplace(name, cell_text(value));
    }
    const std::string row = filled_in(rule.row, names, has_failed);
    const std::string column = filled_in(rule.column, names, has_failed);
    const PublishedFigures& all = rule.file->published;
    const auto published = all.find({row, all.contains({row, column}) ? column : ""});
    for (const std::string& figure : rule.figures) {
      const std::array labels{std::filesystem::path(rule.file->path).stem().string(), row, column, figure};
      const bool is_published = figure == rule.figures.front() && published != all.end();
      const auto [entry, is_new] = places_.emplace(labels, cells_.size());
      if (is_new) cells_.push_back({labels, is_published ? published->second : ""});
      Cell& cell = cells_[entry->second];
      if (!has_failed || results.contains(figure)) validate_metric(rule, figure, results, source.first);
      if (cell.sources.insert(source).second) cell.add_samples(results.value(figure, Json()), has_failed);
    }
  }

  /// Of its runs, and of those that they are nested in.
  double cpu_seconds_of(const Cell& cell) const {
    std::set<size_t> counted;
    double seconds = 0;
    for (const auto& source : cell.sources) {
      for (std::optional place = source.first; place; place = points_[*place].outer)
        seconds += counted.insert(*place).second ? cpu_seconds_[*place] : 0;
    }
    return seconds;
  }

  const std::vector<GridPoint>& points_;
  std::vector<double> cpu_seconds_;
  std::vector<Cell> cells_;
  std::map<std::array<std::string, 4>, size_t> places_;
  std::map<std::pair<std::string, std::string>, std::string> errors_by_metric_;  // by file and metric
};

}  // namespace

Json cells_of(const std::vector<GridPoint>& points, const RunFolder& folder) {
  return CellTable(points, folder).json();
}

std::string csv_of_cells(const Json& cells) {
  std::string text;
  for (const Json& cell : cells) {
    std::vector<std::string> heading;
    std::vector<std::string> line;
    for (const auto& [name, value] : cell.items()) {
      heading.push_back(name);
      line.push_back(cell_text(value));
    }
    if (text.empty()) append_line(text, heading);
    append_line(text, line);
  }
  return text;
}

}  // namespace lockstep
