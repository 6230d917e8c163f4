#include "experiments/data/readers/text_table.hpp"

#include <algorithm>

#include "experiments/data/unicode.hpp"

namespace lockstep {

TextTable::TextTable(const Communicator& comm, const InputFile& file,
                     bool (*is_header)(const std::vector<std::string>&), std::optional<bool> has_header)
    : text_(comm, file), layout_(TableLayout::of(text_, is_header, has_header)) {}

std::string TextTable::describe_column(size_t column) const {
  return column < layout_.header.size() ? in_quotes(layout_.header[column]) : std::to_string(column + 1);
}

void TextTable::set_key_column(size_t column) {
  key_column_ = column;
  has_numeric_keys_ = layout_.share_of(column, looks_numeric) > 0.5;
}

void TextTable::for_each_row(std::vector<CellSplitter>& splitters, const RowVisitor& visit) const {
  text_.for_each_piece(layout_.first_row, [&](size_t piece, Lines& lines) {
    Cells cells;
    lines.for_each(label(), [&](std::string_view line) {
      cells = layout_.cells_of(line, splitters[piece], has_numeric_keys_);
      if (cells.empty()) return;
      cells.resize(layout_.columns);
      if (cells[key_column_].empty()) throw BadLine("the node's name is missing");
      visit(piece, line, cells);
    });
  });
}

Array<std::string_view> TextTable::read_cells(const std::vector<size_t>& columns) {
  return collect_values<std::string_view>(
      splitters_.emplace_back(text_.piece_count()),
      [&](std::string_view /*line*/, const Cells& cells, Array<std::string_view>& values) {
        for (const size_t column : columns) values.push_back(cells[column]);
      });
}

Array<double> TextTable::exact_numbers(size_t column) const {
  const DecimalFormat format = detect_decimal_format({column});
  return parse_rows<double>([&](std::string_view /*line*/, const Cells& cells, Array<double>& values) {
    values.push_back(format.parse(cells[column], "value"));
  });
}

DecimalFormat TextTable::detect_decimal_format(const std::vector<size_t>& columns) const {
  std::vector<std::string_view> cells;
  for (const std::vector<std::string>& row : layout_.sample) {
    for (const size_t column : columns) {
      if (column < row.size()) cells.emplace_back(row[column]);
    }
  }
  return {cells, layout_.delimiter};
}

bool is_missing_value(std::string_view cell) {
  static constexpr auto markers = std::to_array<std::string_view>(
      {"", "-", "--", "?", "\\n", "#n/a", "<na>", "missing", "n/a", "na", "nan", "nil", "none", "null",
       "undefined", "unknown", "unlabeled", "unlabelled"});
  return std::ranges::contains(markers, lowercase(trimmed(cell)));
}

std::optional<bool> parse_boolean(std::string_view cell) {
  const std::string word = lowercase(trimmed(cell));
  if (word == "true" || word == "yes") return true;
  if (word == "false" || word == "no") return false;
  return std::nullopt;
}

bool is_formatted_number(std::string_view cell) {
  std::string text = normalize_text(cell);
  bool has_symbol = false;
  for (const std::string_view symbol : {"%", "$", "€", "£", "¥", "−"}) {
    if (const size_t offset = text.find(symbol); offset != std::string::npos) {
      text.erase(offset, symbol.size());
      has_symbol = true;
    }
  }
  std::string_view digits = trimmed(text);
  if (has_symbol && looks_numeric(digits)) return true;
  if (digits.starts_with('-')) digits.remove_prefix(1);
  const auto remove_digits = [&] {
    const size_t count = std::min(digits.find_first_not_of("0123456789"), digits.size());
    digits.remove_prefix(count);
    return count;
  };
  const size_t leading_count = digits.starts_with('0') ? 0 : remove_digits();
  if (leading_count == 0 || leading_count > 3 || digits.empty()) return false;
  const char separator = digits.front();
  if (!std::string_view(",. '").contains(separator)) return false;
  while (digits.starts_with(separator)) {
    digits.remove_prefix(1);
    if (remove_digits() != 3) return false;
  }
  if (digits.starts_with('.') || digits.starts_with(',')) {
    digits.remove_prefix(1);
    remove_digits();
  }
  return digits.empty() && (has_symbol || !looks_numeric(cell));
}

}  // namespace lockstep
