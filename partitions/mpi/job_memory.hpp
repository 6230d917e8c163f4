#pragma once

#include "partitions/mpi/communicator.hpp"

namespace lockstep {

/// Collective: refuses a job whose `bytes`, spread evenly over the ranks, cannot fit their machines.
inline void require_job_memory(const Communicator& comm, double bytes, std::string_view what) {
  comm.together([&] { require_memory(bytes / comm.hosts(), what); });
}

}  // namespace lockstep
