// Dense adjacency matrices as text tables. The entry in row i and column j is the weight of the edge from i
// to j, and 0 means no edge.
#include "partitions/formats/adjacency_matrix.hpp"

#include <set>
#include <unordered_map>

#include "partitions/formats/edge_columns.hpp"
#include "partitions/formats/matrix_entries.hpp"
#include "partitions/graph/name_spellings.hpp"

namespace lockstep {
namespace {

/// A table's layout with the column names, if there are any, separated from the rows of the matrix.
struct MatrixLayout {
  explicit MatrixLayout(TableLayout layout) : table(std::move(layout)), names(table.header) {
    const bool is_header_in_sample = names.empty();
    if (is_header_in_sample) names = table.sample.front();
    const auto rows = std::span(table.sample).subspan(is_header_in_sample ? 1 : 0);
    has_row_names = detect_row_names(rows);
    // A header of integer names differs from a row only in that there is one line too many.
    const bool has_integer_header =
        std::set(names.begin(), names.end()).size() == names.size() &&
        (rows.size() == names.size() || (rows.size() + 1 < names.size() && is_numbered_header(names)));
    size = names.size();
    if (is_header_in_sample && (has_row_names || has_integer_header)) {
      table.remove_first_row();
    } else if (is_header_in_sample) {
      names.clear();
    }
    table.header.clear();
    table.columns = size + (has_row_names ? 1 : 0);
  }

  /// Whether `rows` start with distinct column names. If so, removes any corner cell from `names`.
  bool detect_row_names(std::span<const std::vector<std::string>> rows) {
    const std::set<std::string> column_names(names.begin(), names.end());
    std::set<std::string> row_names;
    size_t max_width = 0;
    for (const std::vector<std::string>& row : rows) {
      if (row.empty() || !column_names.contains(row[0]) || !row_names.insert(row[0]).second) return false;
      max_width = std::max(max_width, row.size());
    }
    if (rows.empty()) return false;
    if (max_width == names.size() + 1) return true;
    if (looks_numeric(names[0]) || row_names.contains(names[0])) return false;
    names.erase(names.begin());
    return true;
  }

  TableLayout table;
  std::vector<std::string> names;
  size_t size = 0;
  bool has_row_names = false;
};

/// Spreadsheets leave zeros blank, and data frames may hold booleans.
std::string_view normalize_matrix_cell(std::string_view cell) {
  if (cell.empty() || cell == "False" || cell == "FALSE" || cell == "false") return "0";
  return cell == "True" || cell == "TRUE" || cell == "true" ? "1" : cell;
}

Graph read_adjacency_matrix_file(const Communicator& comm, const InputFile& file,
                                 const ReadOptions& options) {
  const TextFile text(comm, file);
  return read_adjacency_matrix(text, TableLayout::of(text, is_edge_header, options.header), options);
}

const Register<GraphFormat> adjacency_matrix_format(
    {.name = "adjacency-matrix",
     .summary = "a square table of weights, with or without names",
     .read = read_adjacency_matrix_file});

}  // namespace

bool is_adjacency_matrix(const TableLayout& layout) {
  if (layout.sample.empty() || layout.sample.front().empty() || is_edge_header(layout.header)) return false;
  const MatrixLayout matrix(layout);
  const auto& rows = matrix.table.sample;
  // The sample of a large matrix has fewer rows than columns.
  if (rows.size() > matrix.size || rows.size() < (matrix.has_row_names ? 2 : 3)) return false;
  const size_t first_column = matrix.has_row_names ? 1 : 0;
  bool has_zero_diagonal = true;
  bool is_binary = true;
  for (size_t row = 0; row < rows.size(); ++row) {
    if (!matrix.has_row_names && rows[row].size() != matrix.size) return false;
    for (size_t column = first_column; column < rows[row].size(); ++column) {
      const std::string_view cell = normalize_matrix_cell(rows[row][column]);
      if (!looks_numeric(cell)) return false;
      const int64_t value = cell.find_first_not_of("0.,e+") == std::string_view::npos
                                ? 0
                                : parse_integer_name(cell).value_or(-1);
      is_binary &= value == 0 || value == 1;
      has_zero_diagonal &= value == 0 || column - first_column != row;
    }
  }
  // A few edges that pandas wrote under the header ",0,1,2" have equal row and column names too.
  const bool has_decisive_names =
      matrix.has_row_names && (matrix.size > 3 || !is_numbered_header(matrix.names));
  return has_zero_diagonal || is_binary || has_decisive_names;
}

Graph read_adjacency_matrix(const TextFile& text, const TableLayout& layout, const ReadOptions& options) {
  const Communicator& comm = text.comm();
  if (layout.sample.empty() || layout.sample.front().empty())
    throw InputError("{} holds no matrix", text.label());
  const MatrixLayout matrix(layout);
  const auto size = static_cast<int64_t>(matrix.size);
  const size_t first_column = matrix.has_row_names ? 1 : 0;
  const DecimalFormat decimals = matrix.table.detect_decimal_format(first_column, matrix.table.columns);
  std::unordered_map<std::string_view, int64_t> column_by_name;
  for (const std::string& name : matrix.names) column_by_name.emplace(name, column_by_name.size());

  struct Piece {
    CellSplitter splitter;
    DenseRows rows;
    Array<int64_t> row_nodes;  // the column that each row's name has
  };
  std::vector<DenseRows> parts;
  Array<int64_t> row_nodes;
  for (Piece& piece : text.parse<Piece>(matrix.table.first_row, [&](Piece& state, std::string_view line) {
         const auto& cells = matrix.table.cells_of(line, state.splitter, !matrix.has_row_names);
         if (cells.empty()) return;
         if (matrix.has_row_names) {
           const auto column = column_by_name.find(cells[0]);
           if (column == column_by_name.end())
             throw BadLine("the adjacency matrix has no column for the row {}", in_quotes(cells[0]));
           state.row_nodes.push_back(column->second);
         }
         // Trailing blank cells are not in `cells`, but their delimiters are in `line`.
         if (cells.size() < matrix.table.columns &&
             (layout.delimiter == blanks ||
              std::cmp_less(std::ranges::count(line, layout.delimiter) + 1, matrix.table.columns)))
           throw BadLine("the adjacency matrix has {} columns, but this row has {}", size,
                         cells.size() - first_column);
         for (size_t column = first_column; column < cells.size(); ++column) {
           state.rows.add_entry(static_cast<int64_t>(column - first_column),
                                decimals.parse(normalize_matrix_cell(cells[column]), "matrix entry"));
         }
         ++state.rows.row_count;
       })) {
    parts.push_back(std::move(piece.rows));
    append(row_nodes, piece.row_nodes);
  }
  auto [entries, row_count] = DenseRows::join(comm, std::move(parts));
  if (row_count != size) {
    throw InputError(
        "{} has {} rows and {} columns, but an adjacency matrix is square; a row of sources above a "
        "row of targets must be transposed",
        text.label(), row_count, size);
  }
  NodeNames names(size, 0);
  if (!matrix.names.empty()) {
    Array<int64_t> ids;
    names = index_node_names(comm, Array<std::string_view>(matrix.names.begin(), matrix.names.end()), ids);
    row_nodes = comm.gather_everywhere(row_nodes);
    if (names.count() != size || std::set(row_nodes.begin(), row_nodes.end()).size() != row_nodes.size())
      throw InputError("{}: two rows or two columns of the adjacency matrix have the same name",
                       text.label());
    for (size_t end = 0; end < entries.ends.size(); ++end) {
      const int64_t index = entries.ends[end];
      entries.ends[end] = ids[matrix.has_row_names && end % 2 == 0 ? row_nodes[index] : index];
    }
  }
  drop_unit_weights(comm, entries);
  return finish_graph(comm, std::move(entries), std::move(names), Declared::if_asymmetric, options);
}

}  // namespace lockstep
