#pragma once

#include <string>
#include <vector>

#include "partitions/io/input_file.hpp"
#include "partitions/mpi/communicator.hpp"

namespace lockstep {

/// A named range of the pairs of a collection, in which pair k is graphs 2k and 2k + 1.
struct PairCategory {
  std::string name;
  int64_t first = 0;
  int64_t end = 0;
};

/// Collective: the rows of a table with the columns category, first_pair and end_pair. Names may repeat.
std::vector<PairCategory> read_pair_categories(const Communicator& comm, const InputFile& file,
                                               int64_t pairs);

/// Collective: those of a categories.csv in the folder `source` or beside the file `source`, if there is one
/// and its last row ends with the last pair.
std::vector<PairCategory> find_pair_categories(const Communicator& comm, const std::string& source,
                                               int64_t pairs);

}  // namespace lockstep
