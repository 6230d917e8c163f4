#pragma once
// Conversion of matrix entries to a graph, shared by the text, NumPy, SciPy and Matrix Market readers.

#include "partitions/formats/graph_format.hpp"

namespace lockstep {

/// The nonzero entries in consecutive rows of a dense matrix, as edges from the row to the column.
struct DenseRows {
  EdgeList entries;
  int64_t row_count = 0;

  /// Adds an entry to the row with the index `row_count`.
  void add_entry(int64_t column, double value) {
    if (value == 0) return;
    entries.add(row_count, column);
    entries.weights.push_back(value);
  }

  /// Collective: concatenates the `parts` of each rank. Row indices and `row_count` become global.
  static DenseRows join(const Communicator& comm, std::vector<DenseRows>&& parts);
};

/// Collective: the graph of a matrix's `entries`, which have `weighted` set, with nodes numbered from
/// `first_name`. A square matrix is directed unless it is symmetric. Any other is the undirected bipartite
/// graph of its rows and then its columns.
Graph build_matrix_graph(const Communicator& comm, EdgeList entries, std::array<int64_t, 2> shape,
                         int64_t first_name, const ReadOptions& options);

/// Collective: makes `entries` unweighted if all their weights are 1, and weighted otherwise.
void drop_unit_weights(const Communicator& comm, EdgeList& entries);

}  // namespace lockstep
