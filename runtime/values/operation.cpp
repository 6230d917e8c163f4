#include "runtime/values/operation.hpp"

#include "partitions/support/threads.hpp"

namespace lockstep {

Array<float> BufferPool::take(size_t floats) {
  if (floats == 0) return {};
  constexpr size_t slack = 1024;
  const auto fitting = free_.lower_bound(floats);
  if (fitting != free_.end() && fitting->first <= 3 * floats + slack)
    return std::move(free_.extract(fitting).mapped());
  const bool outgrew_one = fitting != free_.begin() && 3 * std::prev(fitting)->first >= floats;
  if (outgrew_one) free_.erase(std::prev(fitting));
  require_memory(static_cast<double>(floats) * sizeof(float), "a value of the model");
  return Array<float>(floats + floats / 8);  // batches vary in size; untouched pages cost nothing
}

void BufferPool::give_back(Array<float>&& buffer) {
  // In front of its equals, since the latest is the likeliest to be in the cache still.
  if (const size_t size = buffer.size(); size > 0)
    free_.emplace_hint(free_.lower_bound(size), size, std::move(buffer));
}

void ThreadSums::reset(size_t count) {
  constexpr size_t cache_line_doubles = 8;
  count_ = count;
  stride_ = (count + cache_line_doubles - 1) / cache_line_doubles * cache_line_doubles;
  sums_.assign(stride_ * thread_count(), 0);
}

std::span<double> ThreadSums::total() {
  for (int thread = 1; thread < thread_count(); ++thread) {
    for (size_t i = 0; i < count_; ++i) sums_[i] += of(thread)[i];
  }
  return {sums_.data(), count_};
}

}  // namespace lockstep
