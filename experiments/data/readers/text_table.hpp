#pragma once

#include "partitions/io/table_layout.hpp"

namespace lockstep {

/// A delimited text table of which each rank holds consecutive rows.
class TextTable {
 public:
  using Cells = CellSplitter::Cells;

  /// Collective. `is_header` and `has_header` are passed to `TableLayout::of`.
  TextTable(const Communicator& comm, const InputFile& file,
            bool (*is_header)(const std::vector<std::string>&), std::optional<bool> has_header);

  const Communicator& comm() const { return text_.comm(); }
  const std::string& label() const { return text_.label(); }
  const TableLayout& layout() const { return layout_; }
  /// The quoted heading of `column`, or its 1-based number in a table without a header.
  std::string describe_column(size_t column) const;
  /// Sets the column that names a node in every row.
  void set_key_column(size_t column);

  /// Collective: this rank's cells of `columns` in row-major order, valid for the table's lifetime.
  Array<std::string_view> read_cells(const std::vector<size_t>& columns);
  Array<std::string_view> texts(size_t column) { return read_cells({column}); }
  /// Collective: this rank's values of `column`, none of which may be missing.
  Array<double> exact_numbers(size_t column) const;

  /// Collective: calls `parse_row(line, cells, values)` for this rank's rows and concatenates the `values`.
  /// `cells` has an entry for every column. `parse_row` may throw BadLine.
  template <class T, class ParseRow>
  Array<T> parse_rows(const ParseRow& parse_row) const {
    std::vector<CellSplitter> splitters(text_.piece_count());
    return collect_values<T>(splitters, parse_row);
  }

  /// Infers the decimal mark from the sampled cells of `columns`.
  DecimalFormat detect_decimal_format(const std::vector<size_t>& columns) const;

 protected:
  size_t key_column_ = 0;

 private:
  using RowVisitor = std::function<void(size_t piece, std::string_view line, const Cells&)>;
  void for_each_row(std::vector<CellSplitter>& splitters, const RowVisitor& visit) const;

  template <class T, class ParseRow>
  Array<T> collect_values(std::vector<CellSplitter>& splitters, const ParseRow& parse_row) const {
    struct alignas(64) Part {  // one cache line per thread
      Array<T> values;
    };
    std::vector<Part> parts(splitters.size());
    for_each_row(splitters, [&](size_t piece, std::string_view line, const Cells& cells) {
      parse_row(line, cells, parts[piece].values);
    });
    std::vector<Array<T>> values;
    values.reserve(parts.size());
    for (Part& part : parts) values.push_back(std::move(part.values));
    return concatenate(std::move(values));
  }

  TextFile text_;
  TableLayout layout_;
  bool has_numeric_keys_ = false;
  std::deque<std::vector<CellSplitter>> splitters_;  // own the cells that had to be unescaped
};

/// Whether `cell` is empty or a marker of a missing value, such as NA, null, None or unknown, in any case.
bool is_missing_value(std::string_view cell);

/// Parses true, false, yes and no, in any case.
std::optional<bool> parse_boolean(std::string_view cell);

/// Whether `cell` is a number with digit grouping, a percent sign or a currency sign, such as 1,234.5 or 12%.
bool is_formatted_number(std::string_view cell);

}  // namespace lockstep
