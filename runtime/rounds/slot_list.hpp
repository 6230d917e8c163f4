#pragma once

#include "partitions/graph/ids.hpp"
#include "partitions/support/array.hpp"
#include "partitions/support/threads.hpp"

namespace lockstep {

/// A list of slot or node indices with a fixed capacity. Only the pages that are written take memory.
class SlotList {
 public:
  explicit SlotList(size_t capacity) : items_(capacity + 1) {}
  void push_back(size_t slot) { items_[size_++] = local_id(slot); }
  void clear() { size_ = discarded_count_ = 0; }
  size_t size() const { return size_ + discarded_count_; }
  /// Requires `is_complete()`.
  std::span<const LocalId> items() const { return {items_.data(), size_}; }

  /// Keeps only the count of the items and reuses their memory. For a list that is too long to be read.
  void discard_items() { discarded_count_ += std::exchange(size_, 0); }
  bool is_complete() const { return discarded_count_ == 0; }

  /// For hot loops, which keep the end pointer in a register and store it with `set_end`.
  LocalId* end() { return items_.data() + size_; }
  void set_end(const LocalId* end) { size_ = static_cast<size_t>(end - items_.data()); }

 private:
  Array<LocalId> items_;
  size_t size_ = 0;
  size_t discarded_count_ = 0;
};

/// How threads process per-thread lists. While the work fits in their caches, stealing it costs more than
/// waiting for its owner.
enum class WorkDivision { sequential, per_thread, work_stealing };

inline WorkDivision choose_work_division(size_t port_count) {
  if (port_count < (size_t{1} << 13) || thread_count() == 1) return WorkDivision::sequential;
  return port_count < (size_t{1} << 19) ? WorkDivision::per_thread : WorkDivision::work_stealing;
}

/// Calls `work(items, thread)` for chunks of each list `get_list(i)`, for `i` below `list_count`, which is
/// the thread count.
template <class GetList, class Work>
void for_each_list_chunk(int list_count, const GetList& get_list, size_t chunk_size, WorkDivision division,
                         const Work& work) {
  if (division == WorkDivision::sequential) {
    for (int list = 0; list < list_count; ++list) {
      if (!get_list(list).empty()) work(get_list(list), 0);
    }
    return;
  }
  if (division == WorkDivision::per_thread)
    return on_threads(list_count, [&](int thread) { work(get_list(thread), thread); });
  parallel_queues([&](int list) { return (get_list(list).size() + chunk_size - 1) / chunk_size; },
                  [&](int list, size_t task, int thread) {
                    const std::span<const LocalId> rest = get_list(list).subspan(task * chunk_size);
                    work(rest.first(std::min(chunk_size, rest.size())), thread);
                  });
}

}  // namespace lockstep
