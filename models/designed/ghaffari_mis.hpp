#pragma once
// A maximal independent set by desire levels (Ghaffari 2016). CONGEST, without ids, ports or n; messages of 6
// bits. A node of degree d decides within O(log d + log 1/e) phases of two rounds with probability 1 - e, and
// so all within O(log n). A node marks itself with its desire as the chance, and joins if no neighbour is
// marked. It halves its desire if its neighbours' add up to 2, and else doubles it, up to 1/2.

#include "models/problems/node_sets.hpp"

namespace lockstep {

struct GhaffariMis {
  static constexpr Declaration declaration{
      .name = "ghaffari-mis", .summary = "a maximal independent set (Ghaffari)", .undirected_only = true};
  using Problem = MaximalIndependentSet;
  static constexpr int most_halvings = 31;  // enough for any degree
  struct Message {
    uint8_t halvings = 0;  // the desire is 1/2, halved this often
    bool marked = false;
  };
  struct State {
    Message own = {};
    bool in_set = false;
  };

  static void measure(Meter& meter, Message message) {
    meter.integer(message.halvings, most_halvings);
    meter.flag(message.marked);
  }
  static int64_t output(const State& state) { return state.in_set ? 1 : 0; }

  void round(auto& self) const {
    Message& own = self.state.own;
    if (self.round() % 2 == 0) {
      if (!self.inbox().empty()) return self.halt();  // a neighbour has joined
      own.marked = self.coins().below(one) < desire(own);
      return self.broadcast(own);
    }
    uint64_t desire_around = 0;
    bool contested = false;
    for (const Message other : self.messages()) {
      desire_around += desire(other);
      contested |= other.marked;
    }
    if (own.marked && !contested) {
      self.state.in_set = true;
      self.broadcast(own);
      return self.halt();
    }
    own.halvings = std::clamp(own.halvings + (desire_around >= 2 * one ? 1 : -1), 0, most_halvings);
  }

 private:
  static constexpr uint64_t one = uint64_t{2} << most_halvings;  // in fixed point
  static uint64_t desire(Message message) { return one / 2 >> message.halvings; }
};

}  // namespace lockstep
