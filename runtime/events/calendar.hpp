#pragma once

#include <array>
#include <map>
#include <tuple>

#include "partitions/graph/ids.hpp"
#include "partitions/support/array.hpp"
#include "runtime/ledger.hpp"

namespace lockstep {

/// Something that happens at a node.
struct Event {
  // In place of a port.
  static constexpr uint32_t beginning = ~uint32_t{0} - 1;
  static constexpr uint32_t timer = ~uint32_t{0};

  int64_t time;
  LocalId node;
  uint32_t port;
  uint32_t serial = 0;  // among its sender's events
  uint32_t depth = 0;   // the longest chain of messages that led to it
  uint32_t offset = 0;  // of its content, in words
  uint32_t bytes = 0;

  /// One node's events happen in this order, which mentions no rank.
  auto order() const { return std::tuple(time, port, serial); }
};

/// Events with their contents, each of which starts at a multiple of 8 bytes.
struct EventList {
  Array<Event> events;
  Array<uint64_t> words;

  void add(Event event, std::span<const char> content);
  std::span<const char> content_of(const Event& event) const {
    return {reinterpret_cast<const char*>(words.data() + event.offset), event.bytes};
  }
  void clear() {
    events.clear();
    words.clear();
  }
};

/// One rank's future, in windows of as many ticks as the least delay. Nothing that happens in a window can
/// cause anything else in it.
class Calendar {
 public:
  Calendar(int64_t ticks_per_window, size_t nodes) : ticks_(ticks_per_window), places_(nodes, 0) {}

  int64_t window_of(int64_t time) const { return ticks_ == 1 ? time : time / ticks_; }
  void add(const Event& event, std::span<const char> content);
  /// The first window with an event, or `never`.
  int64_t first_window() const { return windows_.empty() ? never : windows_.begin()->first; }
  /// Removes the events of a window, before which there are none, and returns them with each node's in order.
  /// They hold until the next call.
  const EventList& take(int64_t window);

 private:
  struct Shortcut {
    int64_t window = -1;
    EventList* list = nullptr;
  };

  void order_taken();

  int64_t ticks_;
  Array<uint32_t> places_;  // of each node: 0, except while ordering
  Array<LocalId> nodes_;    // those with events in the window
  Array<Event> ordered_;
  std::map<int64_t, EventList> windows_;
  std::array<Shortcut, 64> shortcuts_;
  EventList taken_;
  EventList spare_;  // memory for the next new window
};

}  // namespace lockstep
