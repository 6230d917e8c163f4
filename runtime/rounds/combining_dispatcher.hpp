#pragma once

#include "runtime/rounds/dispatcher.hpp"

namespace lockstep {

/// For programs that declare a `Combine`: messages are reduced to one per receiver as they are pushed or
/// pulled.
template <class Program>
class CombiningDispatcher final : public PushPullDispatcher {
  using Message = typename Program::Message;
  using Combine = typename Program::Combine;
  static constexpr Declaration declared = Program::declaration;

 public:
  // Pulling is more expensive than for an inbox, because every port is read.
  CombiningDispatcher(const Wiring& wiring, const Declaration& declaration)
      : PushPullDispatcher(wiring, declaration, /*push_cost=*/4) {}

  /// Returns `message` as it arrives over `port`. `weights` is null in an unweighted graph.
  static Message apply_weight(Message message, [[maybe_unused]] const double* weights,
                              [[maybe_unused]] size_t port) {
    if constexpr (WeighsMessages<Program>)
      return Program::across(message, weights == nullptr ? 1.0 : weights[port]);
    return message;
  }

  /// Computes a node's combined inbox.
  struct Reader {
    const Message* messages;
    const LocalId* slots;
    const double* weights;
    const Direction* filter;
    Message* pushed;  // null in a round that pushed nothing

    Message pull_messages(size_t first_port, size_t degree) const {
      const auto read = [&](size_t port) { return apply_weight(messages[slots[port]], weights, port); };
      const size_t end = first_port + degree;
      Message even = Combine::neutral;
      Message odd = Combine::neutral;
      size_t port = first_port;
      if (declared.sends_along != Direction::both && filter != nullptr) {
        for (; port < end; ++port) {
          even = Combine::of(
              even, includes(reversed(declared.sends_along), filter[port]) ? read(port) : Combine::neutral);
        }
      }
      // The empty asm statement disables vectorization: gather instructions are slower than scalar loads
      // here.
      for (; port + 1 < end; port += 2) {
        asm("" : "+r"(port));
        even = Combine::of(even, read(port));
        odd = Combine::of(odd, read(port + 1));
      }
      return Combine::of(port < end ? Combine::of(even, read(port)) : even, odd);
    }

    Message take_pushed(LocalId node) const {
      return pushed == nullptr ? Combine::neutral : std::exchange(pushed[node], Combine::neutral);
    }
  };

  Reader make_reader(const MessageBuffer& received) const {
    return {received.get_slots<Message>(), get_port_slots(), get_weights(),
            declared.per_port ? nullptr : get_directions(), pushed_};
  }

  bool tracks_arrivals() const override { return false; }

  void begin_round(MessageBuffer& outgoing, bool is_pull) override {
    if constexpr (declared.per_port) {
      if (is_pull || pushed_ != nullptr) return;
      pushed_storage_.assign(share_.owned, Combine::neutral);
      pushed_ = pushed_storage_.data();
    } else {
      // A node's pushed messages accumulate in the slot that it sends from, which is unused until it acts.
      pushed_ = is_pull ? nullptr : outgoing.get_slots<Message>();
      const bool was_neutral = std::exchange(outgoing.empty_slots_are_neutral, !is_pull);
      if (is_pull) return;
      if (was_neutral && outgoing.is_listed()) {
        for (const MessageBuffer::Sender& sender : outgoing.threads) {
          for (const LocalId slot : sender.slots.items()) pushed_[slot] = Combine::neutral;
        }
      } else {
        parallel_for(share_.owned, [pushed = pushed_](size_t node) { pushed[node] = Combine::neutral; });
      }
    }
  }

  void discard_pushed(Schedule::Region region) override {
    const auto [begin, end] = schedule.range(region);
    std::fill(pushed_ + begin, pushed_ + end, Combine::neutral);
  }

  /// Empty slots become neutral, so that pulling needs no presence test.
  void fill_empty_slots(MessageBuffer& received, size_t begin, size_t end) const override {
    parallel_chunks(end - begin, size_t{1} << 16, [&](size_t from, size_t to, int /*thread*/) {
      Message* const messages = received.get_slots<Message>() + begin;
      const Presence* const present = received.present.data() + begin;
      for (size_t slot = from; slot < to; ++slot)
        messages[slot] = present[slot] == Presence::sent ? messages[slot] : Combine::neutral;
    });
  }

 private:
  const double* get_weights() const {
    return share_.ports.weights.empty() ? nullptr : share_.ports.weights.data();
  }
  auto make_combiner() const {
    return [pushed = pushed_](LocalId node, Message message) {
      pushed[node] = Combine::of(pushed[node], message);
    };
  }

  void push_slots(const PushTask& task) override {
    push_to_receivers(
        task, forwarded_,
        [messages = task.received.template get_slots<Message>()](LocalId slot) { return messages[slot]; },
        [weights = get_weights()](Message message, size_t port) {
          return apply_weight(message, weights, port);
        },
        make_combiner());
  }
  void finish_push(int thread) override { deliver_queued(thread, forwarded_, make_combiner()); }

  Message* pushed_ = nullptr;  // the combination of what was pushed to each node
  Array<Message> pushed_storage_;
  ForwardQueues<Message> forwarded_;
};

}  // namespace lockstep
