#include "runtime/reactions/run_queues.hpp"

namespace lockstep {

uint32_t RunQueues::queue_of(int64_t run, int64_t budget) {
  const auto [entry, is_new] = queue_of_run_.try_emplace(run, queues_.size());
  if (is_new) queues_.push_back({run, budget});
  return entry->second;
}

void RunQueues::activate(uint32_t queue) {
  if (!std::exchange(queues_[queue].active, true)) active_.push_back(queue);
}

void RunQueues::push(const QueuedMessage& message) {
  Queue& queue = queues_[message.queue];
  waiting_ -= queue.messages.size();
  queue.messages.push(message, is_void_ ? SIZE_MAX : queue.wanted());
  waiting_ += queue.messages.size();
  activate(message.queue);
}

void RunQueues::refund(uint32_t queue) {
  ++queues_[queue].refund;
  --queues_[queue].spent_here;
  activate(queue);
}

void RunQueues::offer_window(Queue& queue) {
  const size_t first = offered_.size();
  for (; !queue.messages.empty() && offered_.size() - first < queue.wanted();
       queue.messages.pop(), --waiting_) {
    const QueuedMessage& next = queue.messages.front();
    if (offered_.size() > first && next.stamp.time >= offered_[first].stamp.time + window_) break;
    if (!is_void_ || !is_void_(next)) offered_.push_back(next);
  }
}

bool RunQueues::next_window(Array<Admitted>& admitted) {
  if (!comm_.any(!active_.empty())) return false;
  const Array<uint32_t> offering = std::exchange(active_, {});
  Array<RunClocks::Offer> offers;
  Lists<Stamp> stamps;
  offered_.clear();
  for (const uint32_t place : offering) {
    Queue& queue = queues_[place];
    queue.active = false;
    offers.push_back({queue.run, queue.budget, std::exchange(queue.refund, 0)});
    offer_window(queue);
    stamps.offsets.push_back(offered_.size());
  }
  stamps.items.resize(offered_.size());
  std::ranges::transform(offered_, stamps.items.begin(), &QueuedMessage::stamp);

  const Array<int64_t> answers = clocks_.admit(offers, stamps).items;
  admitted.clear();
  for (size_t i = 0; i < answers.size(); ++i) {
    Queue& queue = queues_[offered_[i].queue];
    if (answers[i] == RunClocks::later) {
      push(offered_[i]);
    } else if (answers[i] == RunClocks::out_of_budget) {
      waiting_ -= std::exchange(queue.messages, {}).size();
    } else {
      admitted.push_back({offered_[i], answers[i]});
      ++queue.spent_here;
    }
  }
  for (const uint32_t place : offering) {
    if (!queues_[place].messages.empty()) activate(place);
  }
  return true;
}

}  // namespace lockstep
