#pragma once

#include "runtime/rounds/program.hpp"
#include "runtime/rounds/workspace.hpp"

namespace lockstep {

/// Two LOCAL rounds after which every node knows how many links join its neighbours. First the nodes exchange
/// ids and degrees. Then each lists its neighbours of higher degree, so every link is told once, by its lower
/// end, and no list is longer than the square root of twice the number of ports.
struct NeighbourLinks {
  using Message = std::span<const int64_t>;  // the sender's id, then its degree or the listed neighbours
  struct State {
    int64_t neighbours = 0;
    int64_t links = 0;
  };

  static void measure(Meter& meter, Message numbers) {
    for (const int64_t number : numbers) meter.id(number);
  }

  /// With `each_arc`, neighbours joined both ways count twice.
  static void count(auto& self, bool each_arc) {
    const int64_t degree = std::min(static_cast<int64_t>(self.degree()), self.node_count() - 1);
    if (self.round() == 0) return self.broadcast(std::array<int64_t, 2>{self.id(), degree});
    if (self.round() == 1) {
      const std::span<int64_t> list = self.workspace().integers(self.degree() + 1);
      size_t length = 1;
      list[0] = self.id();
      for (const Message other : by_sender(self)) {
        const bool higher = std::pair(other[1], other[0]) > std::pair(degree, list[0]);
        if (higher && (each_arc || list[length - 1] != other[0])) list[length++] = other[0];
      }
      return self.broadcast(list.first(length));
    }
    // A neighbour joined by arcs both ways is heard twice.
    std::span<Message> lists = by_sender(self);
    lists = {lists.begin(), std::ranges::unique(lists, {}, sender).begin()};
    IdSet& neighbours = self.workspace().id_set();
    for (const Message list : lists) neighbours.insert(sender(list));
    self.state.neighbours = std::ssize(lists);
    for (const Message list : lists) self.state.links += neighbours.count(list.subspan(1));
    self.halt();
  }

 private:
  static constexpr auto sender = [](Message message) { return message[0]; };

  static std::span<Message> by_sender(auto& self) {
    const std::span<Message> messages = self.messages();
    if (!std::ranges::is_sorted(messages, {}, sender)) std::ranges::sort(messages, {}, sender);
    return messages;
  }
};

}  // namespace lockstep
