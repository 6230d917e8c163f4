// What this machine can do at best, over all ranks, for judging how far a result is from the limit.
#include <fmt/core.h>

#include <numeric>

#include "partitions/mpi/communicator.hpp"
#include "partitions/support/stopwatch.hpp"
#include "runtime/kernels/kernels.hpp"

namespace {

using namespace lockstep;

/// The seconds that one call takes when all ranks are at it, at best of several tries.
template <class Work>
double best_seconds(const Communicator& comm, int calls, const Work& work) {
  double best = 1e9;
  for (int attempt = 0; attempt < 7; ++attempt) {
    comm.barrier();
    const Stopwatch stopwatch;
    for (int call = 0; call < calls; ++call) work();
    best = std::min(best, comm.max(stopwatch.seconds()) / calls);
  }
  return best;
}

}  // namespace

int main() {
  const MpiSession session;
  const Communicator comm = Communicator::world();
  const double allreduce = best_seconds(comm, 50'000, [&] { comm.sum<int64_t>(1); });

  constexpr size_t rows = 96;
  constexpr size_t width = 256;
  Array<float> x(rows * width, 0.5F);
  Array<float> y(rows * width);
  const Array<float> matrix(width * width, 0.25F);
  const double product = best_seconds(
      comm, 500, [&] { kernels::multiply({y.data(), rows, width}, {x.data(), rows, width}, matrix.data()); });

  const Array<uint64_t> large(size_t{1} << 26, 1);
  volatile uint64_t sum = 0;
  const double read =
      best_seconds(comm, 1, [&] { sum = std::accumulate(large.begin(), large.end(), uint64_t{sum}); });

  if (!comm.is_root()) return 0;
  fmt::print("{{\"allreduce_us\": {:.3f}, \"gflops\": {:.0f}, \"read_gb_per_s\": {:.1f}}}\n", allreduce * 1e6,
             comm.size() * 2.0 * rows * width * width / product / 1e9,
             comm.size() * 8.0 * static_cast<double>(large.size()) / read / 1e9);
}
