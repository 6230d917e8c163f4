#pragma once

#include "runtime/reactions/run_clocks.hpp"

namespace lockstep {

/// A message on its way to one of this rank's nodes.
struct QueuedMessage {
  Stamp stamp;
  uint64_t path;  // a hash of the nodes that it came by, which keys its answers' delays
  uint32_t queue;
  uint32_t node;
  uint32_t content;  // a row of this rank's messages
  uint32_t hops;
};

/// Earliest first. Messages that come in order, as under constant delays, bypass the heap.
class MessageQueue {
 public:
  size_t size() const { return line_.size() - taken_ + heap_.size(); }
  bool empty() const { return size() == 0; }
  const QueuedMessage& front() const { return heap_leads() ? heap_.front() : line_[taken_]; }

  /// It may be left out if `wanted` others come before it.
  void push(const QueuedMessage& message, size_t wanted) {
    if (!line_.empty() && comes_after(line_.back(), message)) {
      heap_.push_back(message);
      std::ranges::push_heap(heap_, comes_after);
    } else if (line_.size() - taken_ < wanted) {
      constexpr size_t first_capacity = 8;
      line_.reserve(first_capacity);
      line_.push_back(message);
    }
  }

  void pop() {
    if (heap_leads()) {
      std::ranges::pop_heap(heap_, comes_after);
      heap_.pop_back();
    } else if (8 * ++taken_ > 7 * line_.size()) {
      line_.erase(line_.begin(), line_.begin() + static_cast<std::ptrdiff_t>(std::exchange(taken_, 0)));
    }
  }

 private:
  static constexpr auto comes_after = [](const QueuedMessage& a, const QueuedMessage& b) {
    return a.stamp > b.stamp;
  };
  bool heap_leads() const {
    return !heap_.empty() && (line_.empty() || comes_after(line_[taken_], heap_.front()));
  }

  std::vector<QueuedMessage> line_;  // ascending
  size_t taken_ = 0;                 // from its front; below its size unless it is empty
  std::vector<QueuedMessage> heap_;
};

}  // namespace lockstep
