#include "partitions/io/cells.hpp"

#include <algorithm>

#include "partitions/io/text_file.hpp"

namespace lockstep {
namespace {

std::string with_decimal_point(std::string_view cell) {
  std::string text(cell);
  std::ranges::replace(text, ',', '.');
  return text;
}

/// Whether the mark at `offset` of a number has one to three digits before it and three after it.
bool may_group_thousands(std::string_view number, size_t offset) {
  const std::string_view digits = number.substr(0, offset).substr(number.starts_with('-') ? 1 : 0);
  return number.size() == offset + 4 && !digits.empty() && digits.size() <= 3 && digits[0] != '0';
}

/// Whether a spreadsheet would take the cell for a formula, once any apostrophes before it are gone.
bool reads_as_formula(std::string_view cell) {
  cell.remove_prefix(std::min(cell.find_first_not_of('\''), cell.size()));
  return cell.size() > 1 && std::string_view("=+-@").contains(cell[0]) && !to_real(cell);
}

}  // namespace

const CellSplitter::Cells& CellSplitter::split(std::string_view line, char delimiter) {
  cells_.clear();
  const auto ends_cell = [delimiter](char c) { return c == delimiter || (delimiter == blanks && c == '\t'); };
  const auto skip_padding = [&] {
    while (!line.empty() && is_blank(line.front()) && (delimiter != '\t' || line.front() != '\t')) {
      line.remove_prefix(1);
    }
  };
  for (skip_padding(); !line.empty(); skip_padding()) {
    if (line.front() == '"') {
      cells_.push_back(take_quoted(line));
      if (delimiter != blanks) skip_padding();
      if (!line.empty() && !ends_cell(line.front())) throw BadLine("text follows a closing quote");
    } else {
      // NetworkX ends a line with the edge's attributes in braces.
      const bool is_dict =
          line.front() == '{' && cells_.size() >= 2 && (delimiter == blanks || line.starts_with("{'"));
      const size_t end = is_dict ? line.size() : std::ranges::find_if(line, ends_cell) - line.begin();
      cells_.push_back(trimmed(line.substr(0, end)));
      line.remove_prefix(end);
    }
    if (delimiter != blanks && cells_.back().starts_with('\'') && reads_as_formula(cells_.back()))
      cells_.back().remove_prefix(1);
    line.remove_prefix(line.empty() ? 0 : 1);
  }
  while (!cells_.empty() && cells_.back().empty()) cells_.pop_back();
  return cells_;
}

std::string_view CellSplitter::take_quoted(std::string_view& rest) {
  size_t end = rest.find('"', 1);
  while (end != std::string_view::npos && rest.substr(end).starts_with("\"\"")) end = rest.find('"', end + 2);
  if (end == std::string_view::npos) throw BadLine("a quote is not closed on its line");
  const std::string_view content = rest.substr(1, end - 1);
  rest.remove_prefix(end + 1);
  if (!content.contains('"')) return content;
  std::string& text = unescaped_.emplace_back();
  for (size_t i = 0; i < content.size(); i += content[i] == '"' ? 2 : 1) text.push_back(content[i]);
  return text;
}

bool looks_numeric(std::string_view cell) {
  return to_real(cell) || (cell.contains(',') && to_real(with_decimal_point(cell)));
}

DecimalFormat::DecimalFormat(std::span<const std::string_view> cells, char delimiter) {
  bool has_integer = false;
  std::string_view ambiguous_point;
  for (const std::string_view cell : cells) {
    if (!looks_numeric(cell)) continue;
    const size_t offset = cell.find_first_of(".,");
    if (offset == std::string_view::npos) {
      has_integer = true;
    } else if (!may_group_thousands(cell, offset)) {
      mark_ = cell[offset];
      example_ = cell;
      return;
    } else if (cell[offset] == '.') {
      ambiguous_point = cell;
    }
  }
  is_point_ambiguous_ = delimiter == ';' && has_integer;
  if (!is_point_ambiguous_ && !ambiguous_point.empty()) {
    mark_ = '.';
    example_ = ambiguous_point;
  }
}

double DecimalFormat::parse(std::string_view cell, std::string_view what) const {
  const auto offset = static_cast<size_t>(
      std::ranges::find_if(cell, [](char c) { return c == '.' || c == ','; }) - cell.begin());
  if (offset == cell.size() || (cell[offset] == '.' && mark_ == '.') || !looks_numeric(cell))
    return finite_number(cell, what);
  const bool is_comma = cell[offset] == ',';
  if (mark_ != 0 && cell[offset] != mark_) {
    throw BadLine("the {} {} has another decimal mark than {}; use one mark, and no thousands separator",
                  what, in_quotes(cell), in_quotes(example_));
  }
  if (mark_ == 0 && (is_comma || is_point_ambiguous_) && may_group_thousands(cell, offset)) {
    throw BadLine(
        "the {} in the {} {} could mark decimals or thousands; remove it, or append a 0 to the decimals",
        is_comma ? "comma" : "point", what, in_quotes(cell));
  }
  return is_comma ? finite_number(with_decimal_point(cell), what) : finite_number(cell, what);
}

void append_cell(std::string& row, std::string_view cell, char delimiter) {
  const bool plain = !cell.empty() && trimmed(cell) == cell && !cell.contains(delimiter) &&
                     cell.find_first_of("\"\t\r\n,;|") == std::string_view::npos && cell[0] != '#' &&
                     cell[0] != '%' && cell[0] != '{';
  const std::string_view quote = plain ? "" : "\"";
  row.append(quote).append(delimiter != blanks && reads_as_formula(cell) ? "'" : "");
  for (const char c : cell) row.append(c == '"' ? 2 : 1, c);
  row.append(quote);
}

}  // namespace lockstep
