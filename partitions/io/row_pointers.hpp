#pragma once

#include "partitions/io/input_file.hpp"
#include "partitions/mpi/table.hpp"

namespace lockstep {

/// Collective: reads the `indptr` array of a CSR matrix from a .npy `file`, and returns the row index of each
/// entry. The result is distributed like the table that `read_npy` returns for `indices`.
Table<int64_t> expand_row_pointers(const Communicator& comm, const InputFile& file, int64_t row_count,
                                   int64_t entry_count);

}  // namespace lockstep
