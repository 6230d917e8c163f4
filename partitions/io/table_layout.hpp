#pragma once

#include <optional>
#include <string>
#include <vector>

#include "partitions/io/cells.hpp"
#include "partitions/io/text_file.hpp"

namespace lockstep {

using ColumnNames = std::vector<std::string_view>;

/// How a table that a person saved or typed is laid out, judged from its beginning.
struct TableLayout {
  char delimiter = blanks;
  std::vector<std::string> header;  // empty if there is none
  int64_t first_row = 1;            // the line where the data starts
  size_t columns = 0;
  std::vector<std::vector<std::string>> sample;  // the first rows of data
  std::vector<int64_t> sample_line_numbers;

  /// `is_header` recognises a header by its words, for tables in which nothing else sets it apart.
  /// `has_header` is the user's word on it. An ambiguous first row is an error.
  static TableLayout of(const TextFile& text, bool (*is_header)(const std::vector<std::string>&),
                        std::optional<bool> has_header);

  /// The share of the sample's cells in `column` that pass `test`.
  double share_of(size_t column, bool (*test)(std::string_view)) const;

  /// Removes the first row of the sample from the data.
  void remove_first_row();
  /// Whether the sample's first column counts from 0 or 1 like a data frame's index, unless the second column
  /// makes that a path or a ring.
  bool has_row_index() const;
  /// From the sample's columns in [begin, end).
  DecimalFormat detect_decimal_format(size_t begin, size_t end) const;

  /// The cells of a line of data; none for a comment or a blank row. Throws BadLine.
  const CellSplitter::Cells& cells_of(std::string_view line, CellSplitter& splitter,
                                      bool numeric_names) const;
};

/// The column called by the earliest of `names`, ignoring letter case, spaces and punctuation.
std::optional<size_t> find_column(const std::vector<std::string>& header, const ColumnNames& names);

inline bool starts_comment(std::string_view line) { return line.starts_with('#') || line.starts_with('%'); }

}  // namespace lockstep
