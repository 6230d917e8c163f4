#include <bit>

#include "experiments/cli/command.hpp"
#include "partitions/support/median.hpp"
#include "partitions/support/stopwatch.hpp"

namespace lockstep {
namespace {

/// Collective: the root's median seconds for one `step`, over batches that take a tenth of a second in all.
double seconds_for(const Communicator& comm, const std::function<void()>& step) {
  constexpr int batch = 16;
  std::vector<double> times;
  for (const Stopwatch all; comm.any(times.size() < 3 || all.seconds() < 0.1);) {
    const Stopwatch stopwatch;
    for (int i = 0; i < batch; ++i) step();
    times.push_back(stopwatch.seconds() / batch);
  }
  return comm.sum(comm.is_root() ? median_of(times) : 0);
}

/// As in a halo exchange, both send at once. The first and last rank are the likeliest to be on two hosts.
double exchange_seconds(const Communicator& comm, size_t bytes) {
  const int partner = comm.size() - 1 - comm.rank();
  const Array<char> outgoing(bytes, 1);
  Array<char> incoming;
  Transfers transfers;
  return seconds_for(comm, [&] {
    if (!comm.is_root() && partner != 0) return;
    transfers.send(partner, outgoing.data(), bytes);
    Transfers::receive_unsized(partner, incoming);
    transfers.wait();
  });
}

Json measure_network(Invocation& invocation) {
  const Communicator& comm = invocation.comm;
  if (comm.size() < 2)
    throw InputError("network needs at least 2 ranks, as in: mpirun -np 2 lockstep network");
  constexpr size_t short_bytes = 16;
  constexpr size_t long_bytes = size_t{1} << 20;
  const auto doublings = static_cast<double>(std::bit_width(static_cast<unsigned>(comm.size() - 1)));
  return {{"latency", exchange_seconds(comm, short_bytes)},
          {"bytes_per_second", long_bytes / exchange_seconds(comm, long_bytes)},
          {"allreduce_step", seconds_for(comm, [&] { comm.barrier(); }) / doublings},
          {"ranks", comm.size()}};
}

const Register<Command> network_command(
    {"network",
     "Measure MPI's latency and bandwidth between the first rank and the last",
     "mpirun -np 2 lockstep network",
     {},
     {},
     measure_network});

}  // namespace
}  // namespace lockstep
