#pragma once
// A breadth-first tree, and a convergecast of the sizes of its subtrees (Peleg 2000).
// CONGEST, by broadcasts alone; at most twice the source's eccentricity + 2 rounds; messages of 2 log n + 1
// bits. A node names its parent as it passes the wave on, so two rounds later it has heard all its children.

#include "models/problems/rooted_trees.hpp"

namespace lockstep {

struct BfsTree {
  static constexpr Declaration declaration{.name = "bfs-tree",
                                           .summary = "a breadth-first tree, with a convergecast of its size",
                                           .knows = {.id = true, .source = true},
                                           .undirected_only = true};
  using Problem = BreadthFirstTree;
  struct Message {
    bool is_report;
    GlobalId parent;
    int64_t number;  // the sender's id, or in a report the size of its subtree
  };
  struct State {
    TreePlace place = {};
    int64_t awaited = 0;  // children that have not reported
    int64_t descendants = 0;
  };

  static void measure(Meter& meter, const Message& message) {
    meter.flag(message.is_report);
    meter.id(message.parent);
    meter.id(message.number);
  }
  static TreePlace output(const State& state) { return state.place; }

  void round(auto& self) const { self.state.place.parent == no_node ? join(self) : convergecast(self); }

 private:
  static void join(auto& self) {
    GlobalId parent = self.is_source() ? self.id() : no_node;
    for (const auto [port, message] : self.inbox()) {
      if (message.is_report) continue;
      parent = global_id(message.number);
      break;
    }
    if (parent == no_node) return self.sleep();
    self.state.place = {parent, self.round()};
    self.broadcast({false, parent, self.id()});
  }

  static void convergecast(auto& self) {
    State& state = self.state;
    if (self.round() < state.place.depth + 2) return;
    for (const auto [port, message] : self.inbox()) {
      if (message.parent != self.id()) continue;
      state.awaited += message.is_report ? -1 : 1;
      if (message.is_report) state.descendants += message.number;
    }
    if (state.awaited > 0) return self.sleep();
    state.place.subtree = state.descendants + 1;
    if (!self.is_source()) self.broadcast({true, state.place.parent, state.place.subtree});
    self.halt();
  }
};

}  // namespace lockstep
