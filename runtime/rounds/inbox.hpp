#pragma once

#include "runtime/rounds/arrivals.hpp"
#include "runtime/rounds/message_buffer.hpp"

namespace lockstep {

/// A node's messages, as a lazy range in port order.
template <class Message>
class Inbox {
 public:
  /// Port p reads `slots[p]`. With `directions`, only ports that `listens_on` includes are read.
  Inbox(const Message* messages, const Presence* present, const LocalId* slots, PortList ports,
        const Direction* directions, Direction listens_on)
      : messages_(messages),
        present_(present),
        slots_(slots),
        ports_(ports),
        directions_(directions),
        listens_on_(listens_on) {}

  class Iterator {
   public:
    Received<Message> operator*() const {
      const size_t port = inbox_->ports_[index_];
      return {port, inbox_->messages_[inbox_->slots_[port]]};
    }
    Iterator& operator++() {
      index_ = inbox_->find_next(index_ + 1);
      return *this;
    }
    bool operator==(std::default_sentinel_t /*end*/) const { return index_ == inbox_->ports_.count; }

   private:
    friend Inbox;
    explicit Iterator(const Inbox* inbox) : inbox_(inbox), index_(inbox->find_next(0)) {}
    const Inbox* inbox_;
    size_t index_;
  };

  Iterator begin() const { return Iterator(this); }
  std::default_sentinel_t end() const { return {}; }
  bool empty() const { return begin() == end(); }

  /// Copies the messages without branching on each, so that their cache misses overlap. Returns how many.
  size_t copy_to(Message* out, bool all_ports_filled) const {
    if (all_ports_filled && directions_ == nullptr) {
      for (size_t i = 0; i < ports_.count; ++i) out[i] = messages_[slots_[ports_[i]]];
      return ports_.count;
    }
    size_t count = 0;
    for (size_t i = 0; i < ports_.count; ++i) {
      out[count] = messages_[slots_[ports_[i]]];
      count += has_message(ports_[i]) ? 1 : 0;
    }
    return count;
  }

 private:
  bool has_message(size_t port) const {
    return present_[slots_[port]] == Presence::sent &&
           (directions_ == nullptr || includes(listens_on_, directions_[port]));
  }
  size_t find_next(size_t index) const {
    while (index < ports_.count && !has_message(ports_[index])) ++index;
    return index;
  }

  const Message* messages_;
  const Presence* present_;
  const LocalId* slots_;
  PortList ports_;
  const Direction* directions_;
  Direction listens_on_;
};

}  // namespace lockstep
