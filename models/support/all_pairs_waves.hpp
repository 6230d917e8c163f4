#pragma once
// Breadth-first searches from all nodes, pipelined (Holzer and Wattenhofer 2012). The nodes start in
// depth-first order of a spanning tree, each later than the one before by more than the distance between
// them. So no wave overtakes or meets another, and an edge carries one at a time.

#include "models/support/echo_wave.hpp"
#include "models/support/election.hpp"

namespace lockstep {

/// Each leader grows a tree by an echo, and hands the nodes' depth-first numbers down it.
struct DepthFirstNumbering : EchoWave {
  static constexpr Declaration declaration{.knows = {.id = true}, .per_port = true, .undirected_only = true};
  using Before = Election;
  struct State {
    bool leads = false;
    EchoWave::State wave = {};
    int64_t number = unreachable;
  };
  struct PortState {
    int64_t subtree = 0;  // of the child there
  };

  static State start(const Election::State& elected) { return {elected.leads}; }

  void round(auto& self) const {
    State& state = self.state;
    if (state.wave.place.subtree > 0) return hand_down(self, (*self.inbox().begin()).message.number);
    for (const auto [port, message] : self.inbox()) {
      if (message.is_echo) self.port_state(port).subtree = message.number;
    }
    take_part(self, state.wave, state.leads, self.inbox());
    if (state.leads && state.wave.place.subtree > 0) return hand_down(self, 0);
    self.sleep();
  }

 private:
  static void hand_down(auto& self, int64_t number) {
    self.state.number = number++;
    for (size_t port = 0; port < self.degree(); ++port) {
      const int64_t subtree = self.port_state(port).subtree;
      if (subtree > 0) self.send(port, {false, self.id(), std::exchange(number, number + subtree)});
    }
    self.halt();
  }
};

/// Every node sends out a wave, and learns its eccentricity from the one that travelled longest.
struct AllPairsWaves {
  static constexpr Declaration declaration{};
  using Before = DepthFirstNumbering;
  using Message = int64_t;  // the round in which the wave started
  using Combine = Greatest<int64_t>;
  struct State {
    int64_t own_start = Combine::neutral;
    int64_t latest = Combine::neutral;
    int64_t eccentricity = 0;
  };

  /// A walk around the tree first reaches a node after 2 number - depth steps. It rests one round at each.
  static State start(const DepthFirstNumbering::State& numbered) {
    if (numbered.number == unreachable) return {};
    return {3 * numbered.number - numbered.wave.place.depth};
  }
  static void measure(Meter& meter, Message started) { meter.integer(started, 3 * meter.nodes()); }
  static int64_t rounds_per_node(int64_t /*nodes*/) { return 10; }

  void round(auto& self) const {
    State& state = self.state;
    const Message started = self.round() == state.own_start ? state.own_start : self.combined();
    if (started > state.latest) {
      state.latest = started;
      state.eccentricity = std::max(state.eccentricity, self.round() - started);
      self.broadcast(started);
    }
    if (self.round() >= state.own_start) self.sleep();
  }
};

}  // namespace lockstep
