#pragma once

#include <algorithm>
#include <atomic>
#include <cstddef>

namespace lockstep {

int thread_count();

/// Uses `requested` threads, or with 0 one for each of `cores`, as far as OpenMP allows.
void configure_threads(int requested, int cores);

/// Refers to a callable that outlives it, without the allocation of a std::function.
template <class Result, class... Args>
class Callback {
 public:
  template <class Work>
  Callback(const Work& work)
      : work_(&work), call_([](const void* erased, Args... args) -> Result {
          return (*static_cast<const Work*>(erased))(args...);
        }) {}
  Result operator()(Args... args) const { return call_(work_, args...); }

 private:
  const void* work_;
  Result (*call_)(const void*, Args...);
};

/// Calls `work(thread)` for each thread below `threads`, and at least for 0. The lowest thread's exception is
/// rethrown.
void on_threads(int threads, Callback<void, int> work);

/// Each thread has a queue of `length_of(thread)` tasks, and calls `work(queue, task, thread)` for its own
/// before it helps with the others'. Data thus stays in one core's cache from call to call.
void parallel_queues(Callback<std::size_t, int> length_of, Callback<void, int, std::size_t, int> work);

/// Calls `work(begin, end, thread)` for chunks of [0, count).
void parallel_chunks(std::size_t count, std::size_t chunk,
                     Callback<void, std::size_t, std::size_t, int> work);

/// The thread in whose queue `parallel_chunks` puts the chunk that holds `item`.
int home_thread(std::size_t item, std::size_t count, std::size_t chunk);

template <class Work>
void parallel_for(std::size_t count, const Work& work) {
  parallel_chunks(count, 2048, [&](std::size_t begin, std::size_t end, int /*thread*/) {
    for (std::size_t i = begin; i < end; ++i) work(i);
  });
}

}  // namespace lockstep
