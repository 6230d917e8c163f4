#pragma once

#include <string>

#include "partitions/io/input_file.hpp"
#include "partitions/mpi/table.hpp"

namespace lockstep {

/// Collective: a NumPy array of booleans, integers or floats with at most two axes, cut along `axis`, which
/// becomes the table's rows. T is int64_t, float or double.
template <class T>
Table<T> read_npy(const Communicator& comm, const InputFile& file, int axis = 0);

/// Collective: the array's row and column counts. A missing axis has the size 1.
std::array<int64_t, 2> read_npy_shape(const Communicator& comm, const InputFile& file);

/// Collective. With `flat`, the table has one column and is written with one axis.
template <class T>
void write_npy(const Communicator& comm, const std::string& path, const Table<T>& table, bool flat = false);

}  // namespace lockstep
