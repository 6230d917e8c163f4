#pragma once

#include "partitions/io/input_file.hpp"
#include "partitions/mpi/table.hpp"

namespace lockstep {

/// What a table's numbers may be. Whole-number tables can bound them; real ones can allow NaN.
struct NumberRules {
  const char* what = "value";
  int64_t least = std::numeric_limits<int64_t>::min();
  int64_t most = std::numeric_limits<int64_t>::max();
  bool may_be_missing = false;  // then an empty cell or "nan" is NaN
  size_t width = 0;             // 0: as many columns as the first row has
};

/// Collective: a headerless, comma-separated table of numbers, as data sets ship them. T is int64_t, float or
/// double.
template <class T>
Table<T> read_number_table(const Communicator& comm, const InputFile& file, const NumberRules& rules);

}  // namespace lockstep
