#include "experiments/studies/grid_file.hpp"

#include "experiments/cli/toml_file.hpp"

namespace lockstep {
namespace {

std::vector<std::string> keys_in_grid(const Command& command) {
  std::vector<std::string> keys = keys_of(command);
  std::erase(keys, "record");
  keys.emplace_back("ranks");
  return keys;
}

auto find_like(Grid& grid, const Axis& axis) {
  return std::ranges::find_if(grid.axes, [&](const Axis& own) {
    return own.name == axis.name && own.is_variable == axis.is_variable;
  });
}

bool is_range(const toml::node& value) { return value.is_table() && value.as_table()->contains("from"); }

std::vector<std::string> values_of(const toml::node& value) {
  std::vector<std::string> values;
  if (is_range(value)) {
    const toml::table& range = *value.as_table();
    const int64_t first = range["from"].value_or<int64_t>(-1);
    const int64_t last = range["to"].value_or<int64_t>(-1);
    if (range.size() != 2 || first < 0 || last < first || std::cmp_greater_equal(last - first, most_runs))
      throw BadLine("a range is like {{ from = 0, to = 9 }}, with 1 to {} numbers and none below 0",
                    most_runs);
    for (int64_t step = 0; step <= last - first; ++step) values.push_back(std::to_string(first + step));
  } else if (value.is_array()) {
    for (const toml::node& item : *value.as_array()) values.push_back(as_typed(item));
  } else {
    values.push_back(as_typed(value));
  }
  return values;
}

class GridParser {
 public:
  GridParser(const std::string& path, bool quick) : path_(path), form_(quick ? "quick" : "full") {}

  GridFile read() const {
    toml::table document = parse_toml(path_);
    PublishedFigures published;
    if (const toml::table* const rows = document["published"].as_table()) {
      published = published_in(*rows);
      document.erase("published");
    }
    document.erase("experiment");
    Grid top = grid_of(nullptr, document);
    if (top.nested.empty())
      throw InputError("{} has no grid; each is a table named after a command, such as [[run]]", path_);
    std::vector<std::string> known;
    for (const Grid& grid : top.nested) append(known, keys_in_grid(*grid.command));
    require_known(top, known, "any grid here");
    for (Grid& grid : top.nested) {
      const std::vector<std::string> keys = keys_in_grid(*grid.command);
      for (const Axis& axis : top.axes) {
        const bool fits = axis.is_variable || std::ranges::contains(keys, axis.name);
        if (fits && find_like(grid, axis) == grid.axes.end()) grid.axes.push_back(axis);
      }
      complete(grid, top.table);
    }
    return {path_, std::move(top), std::move(published)};
  }

 private:
  PublishedFigures published_in(const toml::table& rows) const {
    PublishedFigures published;
    for (const auto& entry : rows) {
      const std::string row(entry.first.str());
      const toml::node& cells = entry.second;
      at_line(path_, entry.first.source().begin.line, [&] {
        if (!cells.is_table()) {
          published[{row, ""}] = as_typed(cells);
          return;
        }
        for (const auto& [column, value] : *cells.as_table())
          published[{row, std::string(column.str())}] = as_typed(value);
      });
    }
    return published;
  }

  Grid grid_of(const Command* command, const toml::table& table) const {
    Grid grid{command, table.source().begin.line};
    add_keys(grid, table);
    if (const toml::table* const form = table[form_].as_table()) add_keys(grid, *form);
    grid.is_left_out = table[form_] == false;
    std::ranges::stable_sort(grid.axes, {}, &Axis::line);
    std::ranges::stable_sort(grid.nested, {}, &Grid::line);
    if (command != nullptr) require_known(grid, keys_in_grid(*command), command->name);
    return grid;
  }

  void add_keys(Grid& grid, const toml::table& table) const {
    for (const auto& [key, value] : table) {
      if ((key == "quick" || key == "full") && (value.is_table() || value.is_boolean())) continue;
      if (key == "vary" && value.is_table()) {
        for (const auto& [name, values] : *value.as_table()) set_axis(grid, name, values, true);
      } else if (key == "table" && value.is_table()) {
        for (const auto& [name, text] : *value.as_table()) set_table_key(grid, name, text);
      } else if ((value.is_table() && !is_range(value)) || value.is_array_of_tables()) {
        add_grids(grid, key, value);
      } else {
        set_axis(grid, key, value, false);
      }
    }
  }

  void add_grids(Grid& outer, const toml::key& key, const toml::node& value) const {
    const Command* command = nullptr;
    at_line(path_, key.source().begin.line,
            [&] { command = &Registry<Command>::get(std::string(key.str())); });
    if (value.is_table()) return outer.nested.push_back(grid_of(command, *value.as_table()));
    for (const toml::node& item : *value.as_array())
      outer.nested.push_back(grid_of(command, *item.as_table()));
  }

  void set_axis(Grid& grid, const toml::key& key, const toml::node& value, bool is_variable) const {
    Axis axis{is_variable ? std::string(key.str()) : option_name(key.str()),
              {},
              key.source().begin.line,
              is_variable};
    at_line(path_, axis.line, [&] {
      axis.values = values_of(value);
      if (axis.values.empty()) throw BadLine("the list of {} is empty", in_quotes(axis.name));
    });
    const auto earlier = find_like(grid, axis);
    if (earlier == grid.axes.end()) return grid.axes.push_back(std::move(axis));
    earlier->values = std::move(axis.values);
  }

  void set_table_key(Grid& grid, const toml::key& key, const toml::node& value) const {
    at_line(path_, key.source().begin.line, [&] {
      const std::string name(key.str());
      const std::vector<std::string> known{"row", "column", "figure"};
      if (!std::ranges::contains(known, name))
        throw BadLine("unknown key {} for a table; {}", in_quotes(name), suggest(name, known));
      grid.table.set(name, as_typed(value));
    });
  }

  void require_known(const Grid& grid, const std::vector<std::string>& known,
                     const std::string& owner) const {
    for (const Axis& axis : grid.axes) {
      at_line(path_, axis.line, [&] {
        if (!axis.is_variable && !std::ranges::contains(known, axis.name))
          throw BadLine("unknown key {} for {}; {}", in_quotes(axis.name), owner, suggest(axis.name, known));
      });
    }
  }

  void complete(Grid& grid, const Settings& table_of_file) const {
    if (grid.is_left_out) return;
    grid.table.fill_from(table_of_file);
    at_line(path_, grid.line, [&] {
      const std::string& needed = grid.command->argument.name;
      if (grid.command->needs_argument && !needed.empty() && find_like(grid, {needed}) == grid.axes.end())
        throw BadLine("a grid of {} needs the key {}", grid.command->name, in_quotes(needed));
      if (grid.table.has("figure") && !grid.table.has("row"))
        throw BadLine("a grid with a table.figure needs a table.row");
    });
    for (Grid& inner : grid.nested) complete(inner, table_of_file);
  }

  const std::string& path_;
  const char* form_;
};

}  // namespace

GridFile read_grid_file(const std::string& path, bool quick) { return GridParser(path, quick).read(); }

Settings read_experiment_options(const std::string& path) {
  const toml::table document = parse_toml(path);
  const toml::table* const own = document["experiment"].as_table();
  return own != nullptr ? read_table(*own, Registry<Command>::get("experiment"), path) : Settings();
}

}  // namespace lockstep
