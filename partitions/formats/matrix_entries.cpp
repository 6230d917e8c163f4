#include "partitions/formats/matrix_entries.hpp"

namespace lockstep {

void drop_unit_weights(const Communicator& comm, EdgeList& entries) {
  entries.weighted = comm.any(std::ranges::any_of(entries.weights, [](double value) { return value != 1; }));
  if (!entries.weighted) release(entries.weights);
}

DenseRows DenseRows::join(const Communicator& comm, std::vector<DenseRows>&& parts) {
  size_t local_row_count = 0;
  for (const DenseRows& part : parts) local_row_count += part.row_count;
  const Ranges rows = Ranges::of_counts(comm, local_row_count);
  std::vector<EdgeList> entries;
  int64_t first_row = rows.begin();
  for (DenseRows& part : parts) {
    for (size_t entry = 0; entry < part.entries.size(); ++entry) part.entries.ends[2 * entry] += first_row;
    first_row += part.row_count;
    entries.push_back(std::move(part.entries));
  }
  return {EdgeList::join(std::move(entries)), rows.total()};
}

Graph build_matrix_graph(const Communicator& comm, EdgeList entries, std::array<int64_t, 2> shape,
                         int64_t first_name, const ReadOptions& options) {
  const auto [row_count, column_count] = shape;
  if (row_count == column_count)
    return finish_graph(comm, std::move(entries), {row_count, first_name}, Declared::if_asymmetric, options);
  for (size_t entry = 0; entry < entries.size(); ++entry) entries.ends[2 * entry + 1] += row_count;
  return finish_graph(comm, std::move(entries), {row_count + column_count, first_name}, Declared::undirected,
                      options);
}

}  // namespace lockstep
