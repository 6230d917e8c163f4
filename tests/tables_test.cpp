// The files in experiments/tables take days in full. Here each of their settings is run once, on a tiny
// input.
#include <filesystem>
#include <regex>

#include "experiments/cli/records.hpp"
#include "experiments/studies/cell_table.hpp"
#include "support/helpers.hpp"

namespace lockstep::test {
namespace {

std::vector<std::string> table_files() {
  std::vector<std::string> files;
  for (const InputFile& file : list_files(LOCKSTEP_FIXTURES "/../../experiments/tables"))
    files.push_back(file.path);
  return files;
}

const std::vector<GridPoint>& runs_of_tables(bool quick) {
  static std::map<bool, std::vector<GridPoint>> forms;
  if (!forms.contains(quick)) forms[quick] = read_grids(table_files(), {{}, quick, "RESULTS", "DATASETS"});
  return forms[quick];
}

std::string replaced(const std::string& text, const char* pattern, const std::string& with) {
  static std::map<std::string, std::regex> compiled;
  return std::regex_replace(text, compiled.try_emplace(pattern, pattern).first->second, with);
}

/// Twenty labelled paths of three labelled nodes.
void write_tu_set(const Folder& folder) {
  std::map<std::string, std::string> files;
  for (int graph = 0; graph < 20; ++graph) {
    const int middle = 3 * graph + 2;
    files["A"] += fmt::format("{0}, {1}\n{1}, {0}\n{1}, {2}\n{2}, {1}\n", middle - 1, middle, middle + 1);
    files["graph_indicator"] += fmt::format("{0}\n{0}\n{0}\n", graph + 1);
    files["node_labels"] += fmt::format("0\n1\n{}\n", graph % 2);
    files["graph_labels"] += fmt::format("{}\n", graph % 2);
  }
  std::filesystem::create_directory(folder.path("tu"));
  for (const auto& [name, text] : files) folder.write("tu/T_" + name + ".txt", text);
}

/// A small input of the same kind, with all its parameters but the sizes.
std::string tiny_input(std::string input, const std::string& results) {
  input = replaced(input, "DATASETS/node/.*", "communities:n=60");
  input = replaced(input, "DATASETS/graphs/.*", "delaunay:n=60");
  input = replaced(input, "DATASETS/(tu|molecules)/.*", results + "/tu");
  input = replaced(input, "DATASETS/expressivity/.*", "rook-shrikhande:test=9");
  input = replaced(input, "\\b(n|rows|cols)=[0-9]{4,}", "$1=40");
  input = replaced(input, "depth=[4-8]", "depth=3");
  const std::string name = Settings::spec_name(input);
  if (!Registry<GeneratedTask>::has(name)) return input;
  const std::vector<std::string>& parameters = Registry<GeneratedTask>::get(name).parameters;
  Settings given = Settings::of_spec(input, parameters);
  const char* const examples = std::ranges::contains(parameters, "tested") ? "1" : "4";
  const Settings sizes = name == "negative-evidence"
                             ? Settings{{"n", "120"}}
                             : Settings{{"train", examples}, {"valid", examples}, {"test", examples},
                                        {"graphs", "20"},    {"orders", "5"},     {"copies", "1"}};
  for (const auto& [key, value] : sizes.values()) {
    if (given.has(key)) given.integer(key, 1);
    if (std::ranges::contains(parameters, key)) given.set(key, value);
  }
  std::vector<std::string> items;
  for (const auto& [key, value] : given.values()) items.push_back(fmt::format("{}={}", key, value));
  return items.empty() ? name : name + ":" + joined(items, ",");
}

Settings tiny_settings(const Run& run, const std::string& results) {
  Settings settings;
  for (const auto& [key, value] : run.settings.values())
    settings.set(key, replaced(value, "RESULTS", results));
  for (const char* const key : {"data", "graph", "graphs", "test-graph"}) {
    if (settings.has(key)) settings.set(key, tiny_input(settings.text(key), results));
  }
  Settings sizes;
  if (run.command == "train" || run.command == "reduce") sizes = {{"epochs", "1"}, {"hidden", "8"}};
  if (run.command == "compare") sizes = {{"graphs", "1"}};
  if (run.command == "compare" && !settings.has("weights"))
    sizes.fill_from({{"epochs", "1"}, {"train-graphs", "10"}});
  for (const auto& [key, size] :
       Settings::Values{{"sizes", "8"}, {"seeds", "2"}, {"folds", "2"}, {"layers", "2"}}) {
    if (settings.has(key)) sizes.set(key, size);
  }
  for (const auto& [key, size] : sizes.values()) {
    for (const std::string& item : split(settings.text_or(key, ""), ','))
      Settings{{key, item}}.integer(key, key == "epochs" ? 0 : 1);
    settings.set(key, size);
  }
  return settings;
}

class TinyStudy {
 public:
  explicit TinyStudy(bool quick) : points_(runs_of_tables(quick)) { write_tu_set(results_); }

  /// Runs whatever has a setting that is new for its model, or a new figure. Returns the cells.
  Json run(std::set<std::string>& seen) {
    for (const GridPoint& point : points_) {
      const size_t before = seen.size();
      const Settings& settings = point.run.settings;
      for (const auto& [key, value] : settings.values()) {
        if (key == "seed" || value.contains("RESULTS")) continue;
        const std::string owner = key == "data" ? "" : settings.text_or("model", point.run.command);
        seen.insert(fmt::format("{} {} {}", owner, key, value));
      }
      for (const CellRule& rule : point.cells)
        seen.insert(rule.file->path + rule.row + rule.column + joined(rule.figures));
      if (seen.size() > before) finish(point);
    }
    return cells_of(points_, folder_);
  }

 private:
  void finish(const GridPoint& point) {
    if (folder_.has_results(point.run)) return;
    if (point.outer) finish(points_[*point.outer]);
    try {
      Invocation invocation{{}, tiny_settings(point.run, results_.path())};
      const Json result = execute_command(Registry<Command>::get(point.run.command), invocation);
      save_record({}, record_of(invocation, point.run.command, result, 0),
                  folder_.path(point.run.name() + ".json"));
    } catch (const Error& problem) {
      ADD_FAILURE() << shell_line(point.run.arguments()) << ": " << problem.what();
    }
  }

  Folder results_;
  RunFolder folder_{results_.path(), {}};
  const std::vector<GridPoint>& points_;
};

TEST(Tables, EverySettingIsAcceptedAndEveryFileGivesCellsInBothForms) {
  configure_threads(1, 1);
  std::set<std::string> seen;
  for (const bool quick : {true, false}) {
    std::erase_if(seen, [](const std::string& item) { return item.contains(".toml"); });
    std::set<std::string> tables;
    for (const Json& cell : TinyStudy(quick).run(seen)) tables.insert(cell["table"].get<std::string>());
    EXPECT_EQ(tables.size(), table_files().size());
  }
}

TEST(Tables, EveryPublishedFigureHasItsCellInTheFullForm) {
  // What only the results can fill in matches anything.
  const auto filled = [](std::string label, const Settings::Values& known) {
    for (const auto& [name, value] : known) {
      if (const size_t at = label.find("{" + name + "}"); at != std::string::npos)
        label.replace(at, name.size() + 2, value);
    }
    return label;
  };
  const auto matches = [](const std::string& text, const std::string& label) {
    return text == label || (label.contains('{') &&
                             std::regex_match(text, std::regex(replaced(label, "\\{[a-z_]+\\}", ".*"))));
  };
  std::map<std::shared_ptr<const GridFile>, std::set<std::pair<std::string, std::string>>> labels;
  for (const GridPoint& point : runs_of_tables(false)) {
    for (const CellRule& rule : point.cells) {
      if (!rule.file->published.empty())
        labels[rule.file].emplace(filled(rule.row, rule.placeholders),
                                  filled(rule.column, rule.placeholders));
    }
  }
  ASSERT_FALSE(labels.empty());
  for (const auto& [file, cells] : labels) {
    for (const auto& entry : file->published) {
      const std::string& row = entry.first.first;
      const std::string& column = entry.first.second;
      const auto is_its_cell = [&](const auto& cell) {
        return matches(row, cell.first) && (column.empty() || matches(column, cell.second));
      };
      EXPECT_TRUE(std::ranges::any_of(cells, is_its_cell)) << file->path << ": " << row << ", " << column;
    }
  }
}

TEST(Tables, NameDataSetsThatExist) {
  const char* const datasets = std::getenv("LOCKSTEP_DATA");
  if (datasets == nullptr) GTEST_SKIP() << "LOCKSTEP_DATA is not set";
  std::set<std::string> paths;
  for (const bool quick : {true, false}) {
    for (const GridPoint& point : runs_of_tables(quick)) {
      for (const auto& [key, value] : point.run.settings.values()) {
        if (value.contains("DATASETS")) paths.insert(replaced(value, ".*DATASETS", ""));
      }
    }
  }
  ASSERT_FALSE(paths.empty());
  for (const std::string& path : paths) EXPECT_TRUE(std::filesystem::exists(datasets + path)) << path;
}

}  // namespace
}  // namespace lockstep::test
