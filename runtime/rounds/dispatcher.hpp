#pragma once

#include "runtime/rounds/schedule.hpp"

namespace lockstep {

/// Delivers a round's messages in one of two ways: pushed along the senders' ports, or pulled through the
/// receivers' ports. This class is independent of the message type. Its virtual functions are called once
/// per chunk of slots, never per message.
class PushPullDispatcher {
 public:
  /// `push_cost` is the cost of pushing one message, in units of pulling through one port.
  PushPullDispatcher(const Wiring& wiring, const Declaration& declaration, size_t push_cost);
  virtual ~PushPullDispatcher();

  Schedule schedule;
  Arrivals arrivals;

  /// The slot that each port reads.
  const LocalId* get_port_slots() const { return port_slots_; }
  /// Null if broadcasts use every port.
  const Direction* get_directions() const { return directions_; }
  /// The number of ports that each node's broadcast uses. Null if broadcasts use every port.
  const uint32_t* get_audiences() const { return audiences_.empty() ? nullptr : audiences_.data(); }

  bool is_pull_cheaper(size_t message_count) const {
    return is_pull_cheaper(message_count, schedule.live_ports());
  }
  bool is_pull_cheaper(size_t message_count, size_t live_port_count) const {
    return push_cost_ * message_count > live_port_count + share_.owned / 2;
  }
  size_t count_ghost_messages(const MessageBuffer& received) const;
  void push_own_messages(const MessageBuffer& received, size_t message_count);
  void push_ghost_messages(const MessageBuffer& received, size_t message_count);

  /// Whether nodes take their pending ports from `arrivals`.
  virtual bool tracks_arrivals() const = 0;
  /// Called before `outgoing`, the buffer that the round will send from, is cleared.
  virtual void begin_round(MessageBuffer& outgoing, bool is_pull) = 0;
  /// Drops what was pushed to the nodes of `region`, which will pull instead.
  virtual void discard_pushed(Schedule::Region region) = 0;
  /// Called before slots [begin, end) are pulled, if some of them are empty.
  virtual void fill_empty_slots(MessageBuffer& received, size_t begin, size_t end) const = 0;

 protected:
  struct PushTask {
    const MessageBuffer& received;
    std::span<const LocalId> slots;
    bool from_ghosts;  // `slots` are relative to the first ghost slot
    bool is_parallel;
    int thread;
  };

  /// Messages on their way to the thread that owns their receiver, by sending thread and then by owner. Only
  /// the owner writes to a node, because atomic updates would move its cache line between cores.
  template <class Content>
  struct ForwardQueues {
    struct Entry {
      LocalId node;
      Content content;
    };
    struct alignas(128) Queue {
      Array<Entry> entries;
    };
    std::vector<Queue> queues = std::vector<Queue>(static_cast<size_t>(thread_count()) * thread_count());
  };

  /// For each receiver of the task's slots, computes `receive(read(slot), port)`, and passes it to
  /// `deliver(node, content)` or queues it for the receiver's owner.
  template <class Content>
  void push_to_receivers(const PushTask& task, ForwardQueues<Content>& forwarded, auto read, auto receive,
                         auto deliver) {
    if (!task.is_parallel) return push_in_mode<false>(task, forwarded, read, receive, deliver);
    push_in_mode<true>(task, forwarded, read, receive, deliver);
  }

  /// Calls `deliver(node, content)` for all that other threads queued for thread `owner`.
  template <class Content>
  void deliver_queued(int owner, ForwardQueues<Content>& forwarded, auto deliver) {
    Schedule::ThreadLists& lists = schedule.threads[owner];
    for (size_t index = owner; index < forwarded.queues.size(); index += schedule.threads.size()) {
      for (const auto& [node, content] : forwarded.queues[index].entries) {
        deliver(node, content);
        schedule.nudge(node, lists);
      }
      forwarded.queues[index].entries.clear();
    }
  }

  const Share& share_;

 private:
  virtual void push_slots(const PushTask& task) = 0;
  virtual void finish_push(int thread) = 0;

  template <bool is_parallel, class Content>
  void push_in_mode(const PushTask& task, ForwardQueues<Content>& forwarded, auto read, auto receive,
                    auto deliver) {
    Schedule::ThreadLists& lists = schedule.threads[task.thread];
    auto* const queues = forwarded.queues.data() + task.thread * schedule.threads.size();
    const int* const owners = owner_threads_.data();
    const auto push = [&, thread = task.thread](LocalId node, Content content)
                          __attribute__((always_inline)) {
                            const int owner = is_parallel ? owners[node / Schedule::chunk] : thread;
                            if (owner != thread) return queues[owner].entries.push_back({node, content});
                            deliver(node, content);
                            schedule.nudge(node, lists);
                          };
    const size_t* const offsets = share_.ports.offsets.data();
    const Direction* const filter = per_port_ ? nullptr : directions_;
    const Direction sends_along = sends_along_;
    if (task.from_ghosts) {
      for (const LocalId ghost : task.slots) {
        const auto value = read(local_id(wiring_.own_slots + ghost));
        for (const Wiring::Listener listener : wiring_.listeners[ghost]) {
          const size_t port = offsets[listener.node] + listener.port;
          if (filter == nullptr || includes(reversed(sends_along), filter[port]))
            push(listener.node, receive(value, port));
        }
      }
      return;
    }
    const LocalId* const neighbours = share_.ports.neighbours.data();
    const size_t owned_count = share_.owned;
    if (per_port_) {
      for (const LocalId slot : task.slots) {
        if (neighbours[slot] < owned_count) push(neighbours[slot], receive(read(slot), slot));
      }
      return;
    }
    for (const LocalId slot : task.slots) {
      const auto value = read(slot);
      for (size_t port = offsets[slot], end_port = offsets[slot + size_t{1}]; port < end_port; ++port) {
        if (filter != nullptr && !includes(sends_along, filter[port])) continue;
        if (neighbours[port] < owned_count) push(neighbours[port], receive(value, port));
      }
    }
  }

  void push_messages(const MessageBuffer& received, bool from_ghosts, size_t message_count);

  const Wiring& wiring_;
  size_t push_cost_;
  bool per_port_;
  Direction sends_along_;
  const LocalId* port_slots_;
  const Direction* directions_;
  Array<uint32_t> audiences_;
  std::vector<int> owner_threads_;  // of each chunk of nodes
};

/// For programs that read their inbox: a push only wakes the receiver, and records the slot if that is a hub.
class InboxDispatcher final : public PushPullDispatcher {
 public:
  InboxDispatcher(const Wiring& wiring, const Declaration& declaration);
  ~InboxDispatcher() override;

  bool tracks_arrivals() const override { return true; }
  void begin_round(MessageBuffer& outgoing, bool is_pull) override;
  void discard_pushed(Schedule::Region region) override;
  void fill_empty_slots(MessageBuffer& received, size_t begin, size_t end) const override;

 private:
  void push_slots(const PushTask& task) override;
  void finish_push(int thread) override;
  void record_arrival(LocalId node, LocalId slot);

  ForwardQueues<LocalId> forwarded_;
};

}  // namespace lockstep
