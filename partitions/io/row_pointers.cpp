#include "partitions/io/row_pointers.hpp"

#include <numeric>

#include "partitions/io/npy.hpp"
#include "partitions/support/errors.hpp"

namespace lockstep {

Table<int64_t> expand_row_pointers(const Communicator& comm, const InputFile& file, int64_t row_count,
                                   int64_t entry_count) {
  const Table<int64_t> pointers = read_npy<int64_t>(comm, file);
  if (pointers.width != 1 || row_count < 0 || pointers.rows.total() - 1 != row_count) {
    throw InputError("{} has the shape {} x {}, expected one more offset than the {} rows", file.label(),
                     pointers.rows.total(), pointers.width, row_count);
  }
  const Ranges rows = Ranges::even(comm, row_count);
  Array<int64_t> indices(rows.count() + 1);
  std::iota(indices.begin(), indices.end(), rows.begin());
  const Array<int64_t> offsets = pointers.fetch(comm, indices);
  if (comm.any(!std::ranges::is_sorted(offsets)) || comm.min(offsets.front()) != 0 ||
      comm.max(offsets.back()) != entry_count) {
    throw InputError("{} does not ascend from 0 to the entry count {}", file.label(), entry_count);
  }
  Array<int64_t> entry_rows;
  for (size_t row = 0; row < rows.count(); ++row)
    entry_rows.insert(entry_rows.end(), offsets[row + 1] - offsets[row], indices[row]);
  return Table<int64_t>::of_parts(comm, 1, std::move(entry_rows))
      .recut(comm, Ranges::even(comm, entry_count));
}

}  // namespace lockstep
