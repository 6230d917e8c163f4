#pragma once

#include <functional>

#include "runtime/reactions/message_queue.hpp"

namespace lockstep {

/// The waiting messages of each run that has reached this rank.
class RunQueues {
 public:
  using Filter = std::function<bool(const QueuedMessage&)>;
  /// If `is_void` is given, a message for which it holds vanishes at no cost, and there may be refunds.
  RunQueues(const Communicator& comm, int64_t window, Filter is_void)
      : comm_(comm), window_(window), is_void_(std::move(is_void)), clocks_(comm, window) {}

  /// The run's queue, which is made if it is new.
  uint32_t queue_of(int64_t run, int64_t budget);
  int64_t run_of(uint32_t queue) const { return queues_[queue].run; }
  void push(const QueuedMessage& message);
  /// An admitted message does not count against the budget.
  void refund(uint32_t queue);

  struct Admitted {
    QueuedMessage message;
    int64_t number;  // ascending in the order of its run
  };
  /// Collective: each run's next window of messages, in their order, as far as its budget goes. False once
  /// all runs have ended.
  bool next_window(Array<Admitted>& admitted);

  const RunClocks& clocks() const { return clocks_; }
  size_t waiting() const { return waiting_; }

 private:
  struct Queue {
    int64_t run;
    int64_t budget;
    int64_t spent_here = 0;
    int64_t refund = 0;
    bool active = false;
    MessageQueue messages = {};

    /// One more than it can afford, from which its clock learns that it has not gone quiet.
    size_t wanted() const { return budget - spent_here + 1; }
  };

  void activate(uint32_t queue);
  void offer_window(Queue& queue);

  Communicator comm_;
  int64_t window_;
  Filter is_void_;
  RunClocks clocks_;
  IntegerMap<uint32_t> queue_of_run_;
  std::vector<Queue> queues_;
  Array<uint32_t> active_;  // the queues that have something to offer
  size_t waiting_ = 0;
  Array<QueuedMessage> offered_;
};

}  // namespace lockstep
