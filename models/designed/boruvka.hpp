#pragma once
// A minimum spanning forest by Boruvka's method, with the messages of Gallager, Humblet and Spira (1983).
// CONGEST; at most log n phases of O(n) rounds; O(m log n) messages of at most log n + 34 bits.
//
// In a phase, a fragment's name runs down its tree and across the edges that may leave it. The lightest edge
// that does leave is reported up to the root. A request to join then runs back to that edge and across it,
// turning the parents around on its way. Where two requests cross, one end becomes the new root. A node waits
// only for its neighbours, so no clock or collective separates the phases.

#include "models/problems/edge_sets.hpp"

namespace lockstep {

struct Boruvka {
  static constexpr Declaration declaration{.name = "mst",
                                           .summary = "a minimum spanning forest (Boruvka, GHS)",
                                           .knows = {.id = true},
                                           .per_port = true,
                                           .undirected_only = true};
  using Problem = MinimumSpanningForest;

  /// The ids break ties. As the default, no edge.
  struct Edge {
    uint64_t weight = ~uint64_t{0};  // in a form that sorts as a whole number
    GlobalId low = {};
    GlobalId high = {};
    auto operator<=>(const Edge&) const = default;
  };

  /// An edge is wider than the bandwidth, so it is reported in two halves.
  enum class Kind : uint8_t { name, first_half, second_half, join };
  struct Message {
    Kind kind;
    uint32_t half_weight = 0;
    GlobalId id = {};
  };

  enum class Stage : uint8_t { founding, searching, half_reported, reported, chosen, joined };
  static constexpr uint32_t no_port = ~uint32_t{0};
  struct State {
    GlobalId fragment = no_node;
    Edge lightest = {};  // of those that leave the fragment from this node's subtree
    uint32_t towards_lightest = no_port;
    uint32_t parent = no_port;
    uint32_t awaited = 0;  // ports
    Stage stage = Stage::founding;
  };

  enum class Role : uint8_t { may_leave, inside, branch };
  struct PortState {
    GlobalId neighbour = no_node;
    GlobalId unread = no_node;  // a name that came early, or the id in a first half
    uint32_t half_weight = 0;
    Role role = Role::may_leave;
    bool awaited = false;
  };

  static void measure(Meter& meter, const Message& message) {
    meter.integer(static_cast<uint64_t>(message.kind), 3);
    if (message.kind == Kind::join) return;
    if (message.kind != Kind::name) meter.integer(message.half_weight, ~uint32_t{0});
    meter.id(message.id);
  }
  static int64_t rounds_per_node(int64_t nodes) { return 6 * id_bits(nodes); }
  static int64_t output(const PortState& port) { return port.role == Role::branch ? 1 : 0; }

  /// A node takes one step in a round, and so sends one message on a port.
  void round(auto& self) const {
    for (const auto [port, message] : self.inbox()) receive(self, port, message);
    if (can_step(self)) step(self);
    if (!can_step(self)) self.sleep();
  }

 private:
  static void receive(auto& self, size_t port, const Message& message) {
    State& state = self.state;
    PortState& link = self.port_state(port);
    if (message.kind == Kind::name) {
      if (link.neighbour == no_node) link.neighbour = message.id;  // the first fragments are single nodes
      link.unread = message.id;
      if (link.awaited) compare_names(self, port);
    } else if (message.kind == Kind::first_half) {
      link.unread = message.id;
      link.half_weight = message.half_weight;
    } else if (message.kind == Kind::second_half) {
      const GlobalId low = std::exchange(link.unread, no_node);
      if (link.awaited && low != no_node)
        consider(self, port, {uint64_t{link.half_weight} << 32 | message.half_weight, low, message.id});
    } else if (port != state.parent) {
      link.role = Role::branch;
    } else if (state.stage == Stage::reported) {
      state.stage = Stage::chosen;
    } else {
      settle_crossing(self);
    }
  }

  static bool can_step(auto& self) {
    const State& state = self.state;
    if (state.stage == Stage::searching) return state.awaited == 0;
    if (state.stage == Stage::chosen) return state.towards_lightest != no_port;
    if (state.stage == Stage::reported || state.stage == Stage::joined)
      return self.port_state(state.parent).unread != no_node;
    return true;
  }

  static void step(auto& self) {
    State& state = self.state;
    const Edge& edge = state.lightest;
    if (state.stage == Stage::founding) {
      state.parent = no_port;
      begin_phase(self, self.id());
    } else if (state.stage == Stage::searching && state.parent == no_port) {
      state.stage = Stage::chosen;
    } else if (state.stage == Stage::searching) {
      self.send(state.parent, {Kind::first_half, static_cast<uint32_t>(edge.weight >> 32), edge.low});
      state.stage = Stage::half_reported;
    } else if (state.stage == Stage::half_reported) {
      self.send(state.parent, {Kind::second_half, static_cast<uint32_t>(edge.weight), edge.high});
      state.stage = Stage::reported;
    } else if (state.stage == Stage::chosen) {
      join(self);
    } else {
      begin_phase(self, std::exchange(self.port_state(state.parent).unread, no_node));
    }
  }

  static void begin_phase(auto& self, GlobalId name) {
    self.state = {.fragment = name, .parent = self.state.parent, .stage = Stage::searching};
    for (size_t port = 0; port < self.degree(); ++port) {
      PortState& link = self.port_state(port);
      link.awaited = port != self.state.parent && link.role != Role::inside;
      if (!link.awaited) continue;
      self.send(port, {Kind::name, 0, name});
      ++self.state.awaited;
      if (link.unread != no_node) compare_names(self, port);
    }
  }

  static void compare_names(auto& self, size_t port) {
    PortState& link = self.port_state(port);
    const bool inside = std::exchange(link.unread, no_node) == self.state.fragment;
    if (inside) link.role = Role::inside;
    consider(self, port, inside ? Edge{} : edge_at(self, port));
  }

  static void consider(auto& self, size_t port, const Edge& edge) {
    self.port_state(port).awaited = false;
    --self.state.awaited;
    if (edge >= self.state.lightest) return;
    self.state.lightest = edge;
    self.state.towards_lightest = static_cast<uint32_t>(port);
  }

  static void join(auto& self) {
    State& state = self.state;
    state.parent = state.towards_lightest;
    state.stage = Stage::joined;
    self.send(state.parent, {Kind::join});
    const bool was_branch = std::exchange(self.port_state(state.parent).role, Role::branch) == Role::branch;
    if (was_branch && state.lightest == edge_at(self, state.parent)) settle_crossing(self);
  }

  static void settle_crossing(auto& self) {
    if (self.id() < self.port_state(self.state.parent).neighbour) self.state.stage = Stage::founding;
  }

  static Edge edge_at(auto& self, size_t port) {
    const auto bits = std::bit_cast<uint64_t>(self.weight(port) + 0.0);  // -0 is 0
    const GlobalId neighbour = self.port_state(port).neighbour;
    constexpr uint64_t sign = uint64_t{1} << 63;
    return {bits < sign ? bits | sign : ~bits, std::min(self.id(), neighbour),
            std::max(self.id(), neighbour)};
  }
};

}  // namespace lockstep
