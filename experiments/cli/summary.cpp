#include "experiments/cli/summary.hpp"

#include <cmath>

#include "experiments/cli/records.hpp"

namespace lockstep {
namespace {

std::string as_label(std::string key) {
  std::ranges::replace(key, '_', ' ');
  return key;
}

std::string readable(const Json& value) {
  if (value.is_string()) return value;
  if (value.is_boolean()) return value ? "yes" : "no";
  if (value.is_number_float() && std::isnan(value.get<double>())) return "none";  // as JSON has null
  if (value.is_number_float()) return fmt::format("{:.4g}", value.get<double>());
  if (!value.is_structured()) return value.is_null() ? "none" : json_text(value);
  if (value.is_array() && !value.empty() && value.front().is_structured())
    return fmt::format("({} in --json)", value.size());
  constexpr size_t longest_list = 12;
  if (value.is_array() && value.size() > longest_list)
    return fmt::format("{} ... {}", readable(value.front()), readable(value.back()));
  std::vector<std::string> items;
  for (const auto& [key, item] : value.items())
    items.push_back(value.is_object() ? as_label(key) + " " + readable(item) : readable(item));
  return joined(items);
}

/// An object takes one cell, as "1 / 2 / 3", and its heading says what the parts are.
std::pair<std::string, std::string> heading_and_cell(const std::string& key, const Json& value) {
  if (!value.is_object()) return {as_label(key), readable(value)};
  std::vector<std::string> parts;
  std::vector<std::string> values;
  for (const auto& [part, item] : value.items()) {
    parts.push_back(as_label(part));
    values.push_back(readable(item));
  }
  return {fmt::format("{} {}", as_label(key), joined(parts, "/")), joined(values, "/")};
}

std::string format_table(const Json& rows) {
  std::vector<std::vector<std::string>> columns;
  for (size_t row = 0; row < rows.size(); ++row) {
    for (const auto& [key, value] : rows[row].items()) {
      if (value.is_array()) continue;
      const auto [heading, cell] = heading_and_cell(key, value);
      auto column = std::ranges::find(columns, heading, [](const auto& cells) { return cells.front(); });
      if (column == columns.end()) column = columns.emplace(column, rows.size() + 1);
      column->front() = heading;
      (*column)[row + 1] = cell;
    }
  }
  std::vector<std::string> lines(rows.size() + 1);
  for (const std::vector<std::string>& column : columns) {
    const size_t width = std::ranges::max(column, {}, &std::string::size).size();
    for (size_t line = 0; line < lines.size(); ++line)
      lines[line] += fmt::format("  {:<{}}", column[line], width);
  }
  for (std::string& line : lines) line.erase(line.find_last_not_of(' ') + 1);
  return joined(lines, "\n") + "\n";
}

}  // namespace

std::string summary_of(const Json& result) {
  std::string text;
  for (const auto& [key, value] : result.items()) {
    const bool filled = value.is_structured() && !value.empty();
    if (filled && value.is_array() && value.front().is_object()) {
      text += as_label(key) + "\n" + format_table(value);
    } else if (filled && value.is_object() && (value.front().is_string() || value.front().is_object())) {
      text += as_label(key) + "\n";
      for (const auto& [name, description] : value.items())
        text += fmt::format("  {:<20} {}\n", name, readable(description));
    } else if (value.is_string() && value.get_ref<const std::string&>().ends_with('\n')) {
      text += value.get<std::string>() + "\n";  // whole lines, such as a recipe
    } else {
      text += fmt::format("{:<22} {}\n", as_label(key), readable(value));
    }
  }
  return text;
}

}  // namespace lockstep
