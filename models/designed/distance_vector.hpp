#pragma once
// Routing tables by distance vectors (Bellman 1958; RIP's triggered updates). LOCAL; at most n rounds;
// messages of up to n entries of log n + 64 bits. A node tells the routes that have just improved, and its
// whole table when a link appears. Routes are never withdrawn.

#include "models/problems/routing.hpp"
#include "models/support/id_table.hpp"

namespace lockstep {

struct DistanceVector {
  static constexpr Declaration declaration{
      .name = "routing-tables",
      .summary = "next hops and distances to all nodes, by distance vector",
      .network = Network::local,
      .knows = {.id = true, .node_count = true},
      .sends_along = Direction::in,
      .watches_links = true};
  using Problem = RoutingTables;
  struct Offer {
    GlobalId target;
    double distance;
  };
  using Message = std::span<const Offer>;  // the first is of the sender itself
  struct Way {
    GlobalId next_hop = no_node;
    double distance = std::numeric_limits<double>::infinity();
  };
  struct State {
    IdTable<Way> ways = {};  // by target
  };
  struct PortState {
    bool was_up = false;
  };

  static void measure(Meter& meter, Message offers) {
    for (const Offer& offer : offers) {
      meter.id(offer.target);
      meter.word(offer.distance);
    }
  }
  static std::vector<RoutingEntry> output(const State& state) {
    std::vector<RoutingEntry> table;
    table.reserve(state.ways.room());
    state.ways.for_each([&](GlobalId target, const Way& way) {
      if (way.next_hop != no_node) table.push_back({target, way.next_hop, way.distance});
    });
    return table;
  }

  void round(auto& self) const {
    const auto way_to = [&](GlobalId target) -> Way& {
      return self.state.ways.at(target, self.node_count());
    };
    if (self.round() == 0) way_to(self.id()) = {self.id(), 0};
    std::vector<Offer> news{{self.id(), 0}};
    for (const auto [port, offers] : self.inbox()) {
      const double weight = self.weight(port);
      for (const Offer& offer : offers) {
        Way& way = way_to(offer.target);
        if (weight + offer.distance >= way.distance) continue;
        way = {offers[0].target, weight + offer.distance};
        news.push_back({offer.target, way.distance});
      }
    }
    // A route may have improved more than once.
    std::erase_if(news, [&](const Offer& offer) { return way_to(offer.target).distance < offer.distance; });
    const bool greets = has_new_link(self);
    if (greets) {
      news.resize(1);
      for (const RoutingEntry& entry : output(self.state)) {
        if (entry.target != self.id()) news.push_back({entry.target, entry.distance});
      }
    }
    if (greets || news.size() > 1) self.broadcast(news);
    self.sleep();
  }

 private:
  static bool has_new_link(auto& self) {
    bool found = false;
    for (size_t port = 0; port < self.degree(); ++port)
      found |= !std::exchange(self.port_state(port).was_up, self.link_up(port)) && self.link_up(port);
    return found;
  }
};

}  // namespace lockstep
