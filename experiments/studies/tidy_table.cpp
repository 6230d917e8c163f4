#include "experiments/studies/tidy_table.hpp"

#include <set>

#include "experiments/cli/records.hpp"
#include "partitions/io/cells.hpp"

namespace lockstep {
namespace {

void flatten(const Json& fields, const std::string& prefix, Json& flat) {
  for (const auto& [key, value] : fields.items()) {
    if (value.is_object()) flatten(value, prefix + key + ".", flat);
    if (!value.is_object() && !(key == "rows" && value.is_array())) flat[prefix + key] = value;
  }
}

class Columns {
 public:
  size_t place_of(const std::string& name) {
    const auto [entry, added] = places_.emplace(name, names_.size());
    if (added) names_.push_back(name);
    return entry->second;
  }
  const std::vector<std::string>& names() const { return names_; }

 private:
  std::map<std::string, size_t> places_;
  std::vector<std::string> names_;
};

}  // namespace

std::vector<Json> figures_by_row(const Json& record) {
  const Json results = record.value("results", Json::object());
  const Json rows = results.value("rows", Json());
  std::vector<Json> figures;
  for (const Json& row : rows.is_array() && !rows.empty() ? rows : Json::array({Json::object()})) {
    figures.push_back(Json::object());
    flatten(results, "", figures.back());
    flatten(row, "", figures.back());
  }
  return figures;
}

std::string cell_text(const Json& value) {
  if (value.is_string()) return value;
  const std::string text = json_text(value);
  return text == "null" ? "" : text;
}

void append_line(std::string& csv, const std::vector<std::string>& cells) {
  for (const std::string& cell : cells) {
    if (!cell.empty()) append_cell(csv, cell, ',');
    csv.push_back(',');
  }
  csv.back() = '\n';
}

void TidyTable::set(size_t place, const GridPoint& point, const Json& record) {
  const Run& run = point.run;
  const bool has_results = record.contains("results");
  Lines lines{.failure = record.value("failure", "")};
  const char* const status = !has_results ? "error" : lines.failure.empty() ? "done" : "failed";
  lines.given = {{"run", run.name()}, {"command", run.command}, {"status", status}};
  Settings options = run.settings;
  options.fill_from(point.variables).fill_from({{"seed", "0"}, {"ranks", std::to_string(run.ranks)}});
  append(lines.given, options.values());

  for (const Json& row : figures_by_row(record)) {
    Cells& cells = lines.figures.emplace_back();
    for (const auto& [name, value] : row.items()) {
      if (value.is_primitive() && !value.is_null()) cells.emplace_back(name, cell_text(value));
    }
  }
  runs_[place] = std::move(lines);
}

std::string TidyTable::csv() const {
  Columns columns;
  std::set<std::string> ambiguous;  // figures that share an option's name and mean something else
  for (const Lines& run : runs_) {
    for (const auto& [name, value] : run.given) {
      columns.place_of(name);
      for (const Cells& cells : run.figures) {
        const auto figure = std::ranges::find(cells, name, &Cells::value_type::first);
        if (figure != cells.end() && figure->second != value) ambiguous.insert(name);
      }
    }
  }
  std::vector<std::vector<std::string>> lines;
  const size_t failure = columns.place_of("failure");
  for (const Lines& run : runs_) {
    for (const Cells& cells : run.figures) {
      std::vector<std::string>& line = lines.emplace_back();
      const auto put = [&](size_t column, const std::string& value) {
        line.resize(columns.names().size());
        line[column] = value;
      };
      put(failure, run.failure);
      for (const auto& [name, value] : run.given) put(columns.place_of(name), value);
      for (const auto& [name, value] : cells)
        put(columns.place_of(ambiguous.contains(name) ? "result." + name : name), value);
    }
  }
  std::string text;
  append_line(text, columns.names());
  for (std::vector<std::string>& line : lines) {
    line.resize(columns.names().size());
    append_line(text, line);
  }
  return text;
}

}  // namespace lockstep
