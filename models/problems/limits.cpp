#include "models/problems/limits.hpp"

#include "models/problems/groups.hpp"
#include "partitions/mpi/job_memory.hpp"
#include "partitions/support/errors.hpp"

namespace lockstep {

void admit_all_pairs(const Share& share, std::string_view what, double most_work, double bytes_per_pair) {
  const Array<int64_t> sizes =
      sum_over_groups(share, components_of(share), [](size_t /*node*/) { return 1; });
  double pairs = 0;
  double work = 0;
  for (size_t node = 0; node < share.owned; ++node) {
    pairs += static_cast<double>(sizes[node]);
    work += static_cast<double>(sizes[node]) * static_cast<double>(share.ports.degree(node));
  }
  work = share.comm.sum(work);
  if (work > most_work * share.comm.size()) {
    throw InputError(
        "{} need a search from every node, which here is {:.3g} steps (2 n m in each component); the limit "
        "is {:.3g} for each rank",
        what, work, most_work);
  }
  require_job_memory(share.comm, share.comm.sum(pairs) * bytes_per_pair, what);
}

}  // namespace lockstep
