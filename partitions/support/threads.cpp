#include "partitions/support/threads.hpp"

#include <omp.h>
#include <sched.h>

#include <cstdlib>
#include <exception>
#include <vector>

namespace lockstep {
namespace {

int configured_threads = 1;

int allowed_cores() {
  cpu_set_t cores;
  return sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : 1;
}

/// mpirun pins a rank to one core by default, which would make the threads that a user asks for take turns.
void unpin() {
  cpu_set_t cores;
  CPU_ZERO(&cores);
  for (int core = 0; core < CPU_SETSIZE; ++core) CPU_SET(core, &cores);
  sched_setaffinity(0, sizeof cores, &cores);
}

/// Chunks are dealt to the threads in stripes: a few each, so that work which gathers in one place is shared,
/// but long ones, since two cores pass the data along a border back and forth.
constexpr std::size_t stripes_per_thread = 4;

std::size_t chunks_per_stripe(std::size_t count, std::size_t chunk) {
  return (count - 1) / (chunk * stripes_per_thread * configured_threads) + 1;
}

}  // namespace

int thread_count() { return configured_threads; }

void configure_threads(int requested, int cores) {
  if (requested > allowed_cores() && std::getenv("OMPI_MCA_orte_bound_at_launch") != nullptr) unpin();
  configured_threads = requested > 0 ? requested : std::min(cores, omp_get_max_threads());
}

void on_threads(int threads, Callback<void, int> work) {
  if (threads <= 1) return work(0);
  std::exception_ptr failure;
  int failed_thread = threads;
  // Always the whole team: OpenMP runtimes end and restart threads when its size changes.
#pragma omp parallel for schedule(static, 1) num_threads(configured_threads)
  for (int thread = 0; thread < threads; ++thread) {
    try {
      work(thread);
    } catch (...) {
#pragma omp critical
      if (thread < failed_thread) {
        failed_thread = thread;
        failure = std::current_exception();
      }
    }
  }
  if (failure) std::rethrow_exception(failure);
}

void parallel_queues(Callback<std::size_t, int> length_of, Callback<void, int, std::size_t, int> work) {
  struct alignas(128) Taken {
    std::atomic<std::size_t> count = 0;
  };
  std::vector<Taken> taken(configured_threads);
  on_threads(configured_threads, [&](int thread) {
    for (int step = 0; step < configured_threads; ++step) {
      const int queue = (thread + step) % configured_threads;
      const std::size_t length = length_of(queue);
      for (std::size_t task = 0; length > 0 && (task = taken[queue].count++) < length;)
        work(queue, task, thread);
    }
  });
}

void parallel_chunks(std::size_t count, std::size_t chunk,
                     Callback<void, std::size_t, std::size_t, int> work) {
  if (configured_threads == 1 || count <= chunk) return work(0, count, 0);
  const std::size_t length = chunks_per_stripe(count, chunk);
  parallel_queues([length](int /*queue*/) { return stripes_per_thread * length; },
                  [=](int queue, std::size_t task, int thread) {
                    const std::size_t stripe = task / length * configured_threads + queue;
                    const std::size_t begin = (stripe * length + task % length) * chunk;
                    if (begin < count) work(begin, std::min(count, begin + chunk), thread);
                  });
}

int home_thread(std::size_t item, std::size_t count, std::size_t chunk) {
  return static_cast<int>(item / chunk / chunks_per_stripe(count, chunk) % configured_threads);
}

}  // namespace lockstep
