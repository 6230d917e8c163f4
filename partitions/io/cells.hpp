#pragma once

#include <deque>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace lockstep {

/// As a delimiter: any run of spaces and tabs.
constexpr char blanks = ' ';

/// Splits rows of a table as RFC 4180 does, except that a quoted cell cannot span lines.
class CellSplitter {
 public:
  using Cells = std::vector<std::string_view>;

  /// Cells are trimmed, and empty ones at the end are dropped. They stay valid as long as the line and this
  /// splitter do. Throws BadLine.
  const Cells& split(std::string_view line, char delimiter);

 private:
  std::string_view take_quoted(std::string_view& rest);

  Cells cells_;
  std::deque<std::string> unescaped_;
};

/// Whether a cell is a number, written with a decimal point or a decimal comma.
bool looks_numeric(std::string_view cell);

/// The decimal mark of a table's numbers. A number such as 1,200 does not show it, since the mark may
/// separate thousands.
class DecimalFormat {
 public:
  DecimalFormat() = default;
  /// Infers the mark from some of the table's `cells`. A semicolon as `delimiter` suggests a decimal comma.
  DecimalFormat(std::span<const std::string_view> cells, char delimiter);

  /// Throws BadLine, naming `what`, unless `cell` is a finite number that is unambiguous in this table.
  double parse(std::string_view cell, std::string_view what) const;

 private:
  char mark_ = 0;        // '.', ',', or 0 if unknown
  std::string example_;  // a number with that mark
  bool is_point_ambiguous_ = false;
};

/// Parses a number without knowing the table's decimal mark.
inline double cell_number(std::string_view cell, std::string_view what) {
  return DecimalFormat().parse(cell, what);
}

/// Appends a cell, in quotes if it would not read back otherwise. One that a spreadsheet would run as a
/// formula gets an apostrophe before it, which CellSplitter takes off again.
void append_cell(std::string& row, std::string_view cell, char delimiter);

}  // namespace lockstep
