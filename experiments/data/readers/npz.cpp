// NumPy archives of one graph: PyTorch Geometric's arrays, or the CSR arrays of Shchur et al.
#include <cmath>

#include "experiments/data/edge_attributes.hpp"
#include "experiments/data/readers/files.hpp"
#include "experiments/data/readers/npz_archive.hpp"
#include "experiments/data/readers/numeric_labels.hpp"
#include "partitions/io/npy.hpp"

namespace lockstep {
namespace {

template <class T>
Table<T> read_finite_array(const Communicator& comm, const InputFile& file) {
  Table<T> table = read_npy<T>(comm, file);
  comm.together([&] {
    const auto invalid = std::ranges::find_if(table.values, [](T value) { return !std::isfinite(value); });
    if (invalid == table.values.end()) return;
    throw InputError("{}: row {} holds NaN or infinity", file.label(),
                     table.rows.begin() + (invalid - table.values.begin()) / table.width);
  });
  return table;
}

/// Collective: the local part of an array with one value for each of `entries`.
Array<double> read_entry_values(const Communicator& comm, const InputFile& file, const Ranges& entries,
                                std::string_view entry_name) {
  const Table<double> table = read_finite_array<double>(comm, file);
  if (table.width != 1) throw InputError("{} has {} columns, expected 1", file.label(), table.width);
  require_rows(file, table.rows, entries.total(), entry_name);
  return table.recut(comm, entries).values;
}

/// The arrays with a row per node, which both layouts have.
struct NpzNodeArrays {
  std::optional<InputFile> features;
  std::optional<InputFile> labels;
  SplitFiles split;

  explicit NpzNodeArrays(NpzArchive& archive)
      : features(archive.take_array({"x", "node_features", "node_feat", "features", "feat", "attr_matrix"})),
        labels(archive.take_array({"y", "node_labels", "node_label", "labels", "label", "target"})),
        split(archive.take_split()) {}

  /// Collective.
  void read_split_and_labels(const DataRequest& request, int64_t node_count, Dataset& data) const {
    read_npz_split(request, split, node_count, data);
    if (!labels) return;
    Table<double> values = read_npy<double>(request.comm, *labels);
    require_rows(*labels, values.rows, node_count, "nodes");
    set_numeric_labels(request, labels->label(), std::move(values), ClassNumbering::from_zero, data);
  }
};

/// Collective: a row per edge. A 2 x 2 array has its edges along `default_axis`.
Table<int64_t> read_edge_index(const Communicator& comm, const InputFile& file, int default_axis) {
  Table<int64_t> ends = read_npy<int64_t>(comm, file, default_axis);
  if (ends.width == 2) return ends;
  if (ends.rows.total() == 2) return read_npy<int64_t>(comm, file, 1 - default_axis);
  throw InputError("{} has axes of length {} and {}, expected shape (2, edges) or (edges, 2)", file.label(),
                   ends.width, ends.rows.total());
}

Dataset read_geometric_npz(const DataRequest& request, const std::vector<InputFile>& files) {
  const Communicator& comm = request.comm;
  NpzArchive archive(files);
  if (archive.take_array({"num_nodes_list"})) {
    throw InputError(
        "{} is in OGB's binary layout, which is not supported; use OGB's CSV layout (raw/edge.csv, ...)",
        request.source);
  }
  const std::optional<InputFile> edge_file = archive.take_array({"edge_index", "edges"});
  if (!edge_file) throw InputError("{} has no array edge_index", request.source);
  const NpzNodeArrays node_arrays(archive);
  const auto count_file = archive.take_array({"num_nodes"});
  const auto weight_file = archive.take_array({"edge_weight", "edge_weights", "weight", "weights"});
  const auto attribute_file = archive.take_array({"edge_attr", "edge_feat", "edge_features"});
  const auto type_file = archive.take_array({"edge_type"});
  archive.require_all_taken();

  // `edge_index` lists arcs. `edges` lists each undirected edge once (Platonov et al. 2023).
  const bool lists_arcs = edge_file->plain_name() == "edge_index.npy";
  Table<int64_t> ends = read_edge_index(comm, *edge_file, lists_arcs ? 1 : 0);
  Dataset data;
  int64_t node_count = comm.max<int64_t>(ends.values.empty() ? 0 : std::ranges::max(ends.values));
  node_count += node_count < std::numeric_limits<int64_t>::max() ? 1 : 0;
  if (node_arrays.features) {
    data.node_features.numbers = read_finite_array<float>(comm, *node_arrays.features);
    node_count = data.node_features.numbers.rows.total();
  } else if (node_arrays.labels) {
    node_count = read_npy<float>(comm, *node_arrays.labels).rows.total();
  }
  if (count_file) {
    const Array<int64_t> counts = comm.gather_everywhere(read_npy<int64_t>(comm, *count_file).values);
    if (counts.size() != 1 || counts[0] < 0)
      throw InputError("{} is not one node count", count_file->label());
    if (node_arrays.features)
      require_rows(*node_arrays.features, data.node_features.numbers.rows, counts[0], "nodes");
    node_count = counts[0];
  }
  require_indices_below(comm, ends.values, node_count, *edge_file);

  EdgeList edges{.ends = std::move(ends.values), .weighted = weight_file.has_value()};
  if (weight_file) edges.weights = read_entry_values(comm, *weight_file, ends.rows, "edges");
  if (!request.graph_only) {
    node_arrays.read_split_and_labels(request, node_count, data);
    if (attribute_file) {
      data.edge_features.numbers = read_finite_array<float>(comm, *attribute_file);
      require_rows(*attribute_file, data.edge_features.numbers.rows, ends.rows.total(), "edges");
    }
    if (type_file) {
      data.edge_features.categories = read_npy<int64_t>(comm, *type_file);
      require_rows(*type_file, data.edge_features.categories.rows, ends.rows.total(), "edges");
    }
  }
  build_attributed_graph(request, std::move(edges), NodeNames(node_count, 0),
                         lists_arcs ? Declared::if_asymmetric : Declared::nothing, data);
  return data;
}

/// A sparse matrix of which each rank holds a range of rows.
struct NpzCsrMatrix {
  Ranges rows;
  int64_t column_count = 0;
  Array<int64_t> offsets;  // of this rank's rows in `indices`, and their end
  Table<int64_t> indices;

  NpzCsrMatrix(const Communicator& comm, NpzArchive& archive, const std::string& name) {
    const InputFile shape_file = archive.take_required_array(name + "_shape");
    const Array<int64_t> shape = comm.gather_everywhere(read_npy<int64_t>(comm, shape_file).values);
    if (shape.size() != 2 || shape[0] < 0 || shape[1] < 0)
      throw InputError("{} is not the shape of a matrix", shape_file.label());
    rows = Ranges::even(comm, shape[0]);
    column_count = shape[1];
    const InputFile pointer_file = archive.take_required_array(name + "_indptr");
    const Table<int64_t> pointers = read_npy<int64_t>(comm, pointer_file);
    if (pointers.width != 1 || pointers.rows.total() - 1 != shape[0]) {
      throw InputError("{} does not fit a matrix of {} rows", pointer_file.label(), shape[0]);
    }
    Array<int64_t> local_rows(rows.count() + 1);
    std::iota(local_rows.begin(), local_rows.end(), rows.begin());
    offsets = pointers.fetch(comm, local_rows);
    const InputFile index_file = archive.take_required_array(name + "_indices");
    indices = read_npy<int64_t>(comm, index_file);
    require_indices_below(comm, indices.values, column_count, index_file);
    if (comm.any(!std::ranges::is_sorted(offsets)) || comm.min(offsets.front()) != 0 ||
        comm.max(offsets.back()) != indices.rows.total() || indices.width != 1) {
      throw InputError("{} does not fit {}", pointer_file.label(), index_file.label());
    }
    indices = indices.recut(comm, Ranges::of_counts(comm, offsets.back() - offsets.front()));
  }

  /// Calls `visit(row, column, local_entry_index)`.
  template <class Visit>
  void for_each_entry(const Visit& visit) const {
    for (size_t row = 0; row < rows.count(); ++row) {
      for (int64_t entry = offsets[row]; entry < offsets[row + 1]; ++entry)
        visit(rows.begin() + static_cast<int64_t>(row), *indices.row(entry), entry - offsets.front());
    }
  }

  /// Collective: the dense matrix, with the entries' values from `value_file`.
  Table<float> read_dense(const Communicator& comm, const InputFile& value_file) const {
    const Array<double> values = read_entry_values(comm, value_file, indices.rows, "entries");
    comm.together([&] {
      require_memory(4.0 * static_cast<double>(rows.count() + 1) * static_cast<double>(column_count),
                     "the features");
    });
    Table<float> table{rows, static_cast<size_t>(column_count), Array<float>(rows.count() * column_count, 0)};
    for_each_entry([&](int64_t row, int64_t column, int64_t entry) {
      table.row(row)[column] += static_cast<float>(values[entry]);
    });
    return table;
  }
};

Dataset read_csr_npz(const DataRequest& request, const std::vector<InputFile>& files) {
  const Communicator& comm = request.comm;
  NpzArchive archive(files);
  const NpzCsrMatrix adjacency(comm, archive, "adj");
  const auto weight_file = archive.take_array({"adj_data"});
  const auto attribute_file = archive.take_array({"attr_data"});
  std::optional<NpzCsrMatrix> attributes;
  if (attribute_file) attributes.emplace(comm, archive, "attr");
  const NpzNodeArrays node_arrays(archive);
  archive.require_all_taken();

  const int64_t node_count = adjacency.rows.total();
  if (adjacency.column_count != node_count)
    throw InputError("{}: the adjacency matrix is not square", request.source);
  EdgeList edges;
  adjacency.for_each_entry([&](int64_t row, int64_t column, int64_t /*entry*/) { edges.add(row, column); });
  if (weight_file) {
    Array<double> weights = read_entry_values(comm, *weight_file, adjacency.indices.rows, "entries");
    edges.weighted = comm.any(std::ranges::any_of(weights, [](double weight) { return weight != 1; }));
    if (edges.weighted) edges.weights = std::move(weights);
  }
  Dataset data;
  build_attributed_graph(request, std::move(edges), NodeNames(node_count, 0), Declared::nothing, data);
  if (request.graph_only) return data;
  if (const auto& file = node_arrays.features ? node_arrays.features : attribute_file) {
    data.node_features.numbers =
        node_arrays.features ? read_finite_array<float>(comm, *file) : attributes->read_dense(comm, *file);
    require_rows(*file, data.node_features.numbers.rows, node_count, "nodes");
  }
  node_arrays.read_split_and_labels(request, node_count, data);
  return data;
}

const Register<DataLayout> geometric_npz_layout(
    {"npz", "PyTorch Geometric's arrays: x, edge_index, edge_weight, edge_attr, y and the masks",
     [](const std::vector<InputFile>& files) {
       const auto edges = file_ending(files, "/edges.npy");
       return file_ending(files, "/edge_index.npy") ||
              (edges && (files.size() > 1 || !edges->member.empty()));
     },
     read_geometric_npz, true});
const Register<DataLayout> csr_npz_layout({"npz-csr", "CSR arrays adj_* and attr_*, with labels",
                                           [](const std::vector<InputFile>& files) {
                                             return file_ending(files, "/adj_indptr.npy").has_value();
                                           },
                                           read_csr_npz, true});

}  // namespace
}  // namespace lockstep
