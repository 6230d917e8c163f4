#include "runtime/rounds/collective.hpp"

#include <tsl/robin_set.h>

#include "partitions/graph/id_index.hpp"
#include "partitions/mpi/shuffle.hpp"

namespace lockstep {

int64_t count_distinct(const Communicator& comm, std::span<const int64_t> values) {
  tsl::robin_set<int64_t, IntegerHash> seen(values.begin(), values.end());
  if (comm.size() == 1) return static_cast<int64_t>(seen.size());
  const Array<int64_t> mine(seen.begin(), seen.end());
  Shuffle shuffle(comm, mine.size(), [&](size_t i) { return hash_of(mine[i]) % comm.size(); });
  const Array<int64_t> received = shuffle.send([&](size_t i) { return mine[i]; });
  seen.clear();
  seen.insert(received.begin(), received.end());
  return static_cast<int64_t>(comm.sum(seen.size()));
}

}  // namespace lockstep
