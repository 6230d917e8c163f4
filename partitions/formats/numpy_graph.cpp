// NumPy and SciPy files: a .npy array of edges or a dense adjacency matrix, and scipy.sparse.save_npz
// archives.
#include <cmath>

#include "partitions/formats/matrix_entries.hpp"
#include "partitions/graph/graph_memory.hpp"
#include "partitions/io/npy.hpp"
#include "partitions/io/row_pointers.hpp"

namespace lockstep {
namespace {

Table<double> read_finite_npy(const Communicator& comm, const InputFile& file, int axis = 0) {
  Table<double> table = read_npy<double>(comm, file, axis);
  if (comm.any(!std::ranges::all_of(table.values, [](double value) { return std::isfinite(value); })))
    throw InputError("{} holds NaN or infinity", file.label());
  return table;
}

/// `axis` is the one that enumerates the edges. The other has source, target and, if `is_weighted`, the
/// weight.
Graph read_npy_edges(const Communicator& comm, const InputFile& file, int axis, bool is_weighted,
                     const ReadOptions& options) {
  EdgeList edges{.weighted = is_weighted};
  if (is_weighted) {
    const Table<double> table = read_finite_npy(comm, file, axis);
    comm.together([&] {
      for (size_t index = 0; index < table.values.size(); ++index) {
        const double value = table.values[index];
        if (index % 3 == 2) {
          edges.weights.push_back(value);
        } else if (value == std::floor(value) && std::abs(value) < 0x1p53) {
          edges.ends.push_back(static_cast<int64_t>(value));
        } else {
          throw InputError("{}: the node {} is not an integer below 2^53", file.label(), value);
        }
      }
    });
  } else {
    edges.ends = read_npy<int64_t>(comm, file, axis).values;
  }
  if (comm.any(std::ranges::any_of(edges.ends, [](int64_t node) { return node < 0; })))
    throw InputError("{} has a negative node index; remove any padding", file.label());
  NodeNames names = NodeNames::of_numbers(comm, edges.ends);
  if (names.count() == 0) throw InputError("{} holds no edges", file.label());
  return finish_graph(comm, std::move(edges), std::move(names), Declared::nothing, options);
}

Graph read_npy_graph(const Communicator& comm, const InputFile& file, const ReadOptions& options) {
  const auto [row_count, column_count] = read_npy_shape(comm, file);
  if (row_count != column_count) {
    // Pairs take precedence: 2 x 3 is an edge_index, not two weighted edges.
    for (const int64_t width : {2, 3}) {
      if (row_count == width || column_count == width)
        return read_npy_edges(comm, file, row_count == width ? 1 : 0, width == 3, options);
    }
    throw InputError("{} has the shape {} x {}, expected 2 or 3 rows or columns of edges, or a square matrix",
                     file.label(), row_count, column_count);
  }
  const Table<double> matrix = read_finite_npy(comm, file);
  DenseRows rows{.row_count = matrix.rows.begin()};
  bool has_diagonal = false;
  for (; rows.row_count < matrix.rows.end(); ++rows.row_count) {
    const double* const row = matrix.row(rows.row_count);
    has_diagonal |= row[rows.row_count] != 0;
    for (int64_t column = 0; column < column_count; ++column) rows.add_entry(column, row[column]);
  }
  if (row_count <= 3 && comm.any(has_diagonal)) {
    throw InputError(
        "{0} has the shape {1} x {1}, so it could be an adjacency matrix, or edges by row or by "
        "column; save the edges as CSV with the header source,target",
        file.label(), row_count);
  }
  drop_unit_weights(comm, rows.entries);
  return build_matrix_graph(comm, std::move(rows.entries), {row_count, column_count}, 0, options);
}

/// Stored zeros are edges of weight 0, as in scipy.sparse.csgraph.
Graph read_scipy_matrix(const Communicator& comm, const InputFile& file, const ReadOptions& options) {
  const auto get_member = [&](const char* name) { return InputFile{file.path, name}; };
  std::string layout;
  comm.together([&] {
    const std::vector<InputFile> members = list_files(file.path);
    if (!std::ranges::contains(members, "format.npy", &InputFile::member))
      throw InputError("{} has no array 'format', so scipy.sparse.save_npz did not write it", file.label());
    constexpr size_t max_format_bytes = 1024;
    layout = first_bytes(get_member("format.npy"), max_format_bytes);
    layout.erase(0, layout.rfind('\n') + 1);  // the .npy header
    std::erase(layout, '\0');                 // UTF-32 padding
  });
  if (layout != "csr" && layout != "csc" && layout != "coo")
    throw InputError("{} has the sparse format {}; convert it with tocsr()", file.label(), in_quotes(layout));
  const Array<int64_t> shape =
      comm.gather_everywhere(read_npy<int64_t>(comm, get_member("shape.npy")).values);
  if (shape.size() != 2 || shape[0] < 0 || shape[1] < 0)
    throw InputError("{}: the array 'shape' is not two non-negative sizes", file.label());
  require_graph_fits(comm, {static_cast<double>(std::max(shape[0], shape[1])), 0}, file.label());

  Table<double> values = read_finite_npy(comm, get_member("data.npy"));
  const int64_t entry_count = values.rows.total();
  std::array<Table<int64_t>, 2> indices;
  if (layout == "coo") {
    indices[0] = read_npy<int64_t>(comm, get_member("row.npy"));
    indices[1] = read_npy<int64_t>(comm, get_member("col.npy"));
  } else {
    const size_t major_axis = layout == "csr" ? 0 : 1;
    indices[major_axis] = expand_row_pointers(comm, get_member("indptr.npy"), shape[major_axis], entry_count);
    indices[1 - major_axis] = read_npy<int64_t>(comm, get_member("indices.npy"));
  }
  for (size_t axis = 0; axis < 2; ++axis) {
    const auto is_out_of_range = [&](int64_t index) { return index < 0 || index >= shape[axis]; };
    if (values.width != 1 || indices[axis].width != 1 || indices[axis].rows.total() != entry_count ||
        comm.any(std::ranges::any_of(indices[axis].values, is_out_of_range))) {
      throw InputError("{}: expected {} indices below {} on axis {}", file.label(), entry_count, shape[axis],
                       axis);
    }
  }
  EdgeList entries{.weights = std::move(values.values)};
  for (size_t entry = 0; entry < entries.weights.size(); ++entry)
    entries.add(indices[0].values[entry], indices[1].values[entry]);
  drop_unit_weights(comm, entries);
  Graph graph = build_matrix_graph(comm, std::move(entries), {shape[0], shape[1]}, 0, options);
  if (graph.facts.weighted && graph.merged_duplicates > 0 && !options.undirected)
    throw InputError("{} has duplicate entries, which SciPy adds up; call sum_duplicates() first",
                     file.label());
  return graph;
}

const Register<GraphFormat> npy_format(
    {.name = "numpy",
     .summary = "a NumPy array of edges, or a dense adjacency matrix",
     .suffixes = {".npy"},
     .recognises = [](std::string_view beginning) { return beginning.starts_with("\x93NUMPY"); },
     .read = read_npy_graph});
const Register<GraphFormat> scipy_format({.name = "scipy-npz",
                                          .summary = "a sparse matrix from scipy.sparse.save_npz",
                                          .suffixes = {".npz"},
                                          .read = read_scipy_matrix});

}  // namespace
}  // namespace lockstep
