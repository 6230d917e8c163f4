#include "runtime/rounds/dispatcher.hpp"

namespace lockstep {

PushPullDispatcher::PushPullDispatcher(const Wiring& wiring, const Declaration& declaration, size_t push_cost)
    : schedule(*wiring.share),
      arrivals(wiring),
      share_(*wiring.share),
      wiring_(wiring),
      push_cost_(push_cost),
      per_port_(declaration.per_port),
      sends_along_(declaration.sends_along),
      port_slots_(per_port_ ? wiring.port_slots.data() : share_.ports.neighbours.data()),
      directions_(sends_along_ == Direction::both || share_.ports.directions.empty()
                      ? nullptr
                      : share_.ports.directions.data()) {
  for (size_t first = 0; first < share_.owned; first += Schedule::chunk)
    owner_threads_.push_back(home_thread(first, share_.owned, Schedule::chunk));
  if (directions_ == nullptr) return;
  audiences_.resize(share_.owned);
  parallel_for(share_.owned, [&](size_t node) {
    uint32_t count = 0;
    for (size_t port = share_.ports.offsets[node]; port < share_.ports.offsets[node + 1]; ++port)
      count += includes(sends_along_, directions_[port]) ? 1 : 0;
    audiences_[node] = count;
  });
}

PushPullDispatcher::~PushPullDispatcher() = default;

size_t PushPullDispatcher::count_ghost_messages(const MessageBuffer& received) const {
  size_t message_count = 0;
  for (const LocalId ghost : received.ghosts.items()) message_count += wiring_.listeners[ghost].size();
  return message_count;
}

void PushPullDispatcher::push_own_messages(const MessageBuffer& received, size_t message_count) {
  push_messages(received, false, message_count);
}

void PushPullDispatcher::push_ghost_messages(const MessageBuffer& received, size_t message_count) {
  push_messages(received, true, message_count);
}

void PushPullDispatcher::push_messages(const MessageBuffer& received, bool from_ghosts,
                                       size_t message_count) {
  const size_t slot_count = from_ghosts ? received.ghosts.size() : received.count_sent();
  if (slot_count == 0) return;
  const auto get_slots = [&](int thread) {
    return from_ghosts ? received.ghosts.items().first(thread == 0 ? slot_count : 0)
                       : received.threads[thread].slots.items();
  };
  constexpr size_t messages_per_chunk = 2048;
  const auto list_count = static_cast<int>(received.threads.size());
  const WorkDivision division = choose_work_division(message_count);
  const bool is_parallel = division != WorkDivision::sequential;
  const size_t chunk_size =
      is_parallel ? slot_count * messages_per_chunk / (message_count + 1) + 1 : slot_count;
  for_each_list_chunk(list_count, get_slots, chunk_size, division,
                      [&](std::span<const LocalId> slots, int thread) {
                        push_slots({received, slots, from_ghosts, is_parallel, thread});
                      });
  if (is_parallel) on_threads(list_count, [&](int thread) { finish_push(thread); });
}

// Pulling is cheap here: a sleeping node stops scanning its ports at the first message.
InboxDispatcher::InboxDispatcher(const Wiring& wiring, const Declaration& declaration)
    : PushPullDispatcher(wiring, declaration, /*push_cost=*/12) {}

InboxDispatcher::~InboxDispatcher() = default;

void InboxDispatcher::begin_round(MessageBuffer& /*outgoing*/, bool is_pull) { arrivals.expect(!is_pull); }

void InboxDispatcher::discard_pushed(Schedule::Region /*region*/) { arrivals.expect(false); }

void InboxDispatcher::fill_empty_slots(MessageBuffer& /*received*/, size_t /*begin*/, size_t /*end*/) const {}

inline void InboxDispatcher::record_arrival(LocalId node, LocalId slot) {
  if (arrivals.is_on() && schedule.activity[node] != Activity::halted) arrivals.note(node, slot);
}

void InboxDispatcher::push_slots(const PushTask& task) {
  push_to_receivers(
      task, forwarded_, [](LocalId slot) { return slot; }, [](LocalId slot, size_t /*port*/) { return slot; },
      [this](LocalId node, LocalId slot) { record_arrival(node, slot); });
}

void InboxDispatcher::finish_push(int thread) {
  deliver_queued(thread, forwarded_, [this](LocalId node, LocalId slot) { record_arrival(node, slot); });
}

}  // namespace lockstep
