#pragma once
// Three colours for rings, paths and rooted trees (Cole and Vishkin 1986; Goldberg, Plotkin and Shannon
// 1988). CONGEST; log* n + O(1) rounds; messages of log n bits. A node replaces its colour by the place of a
// bit in which it differs from its parent's, and that bit, until six colours are left. Three times, the
// colours then shift down the tree and one class picks from the first three. A parent is the tail of an
// incoming arc, or a neighbour of lower id. On a ring some nodes have two; they wait, and pick last.

#include "models/problems/colourings.hpp"

namespace lockstep {

struct ColeVishkin {
  static constexpr Declaration declaration{
      .name = "cole-vishkin",
      .summary = "three colours for rings and rooted trees in log* n rounds",
      .knows = {.id = true, .node_count = true, .ports = true}};
  using Problem = ThreeColouring;
  using Message = int64_t;  // the sender's colour
  struct State {
    int64_t colour = unreachable;
    size_t parent_port = 0;
    int parents = 0;
  };

  static void measure(Meter& meter, Message colour) {
    meter.integer(colour, std::max<int64_t>(meter.nodes() - 1, 5));
  }
  static int64_t output(const State& state) { return state.colour; }

  void round(auto& self) const {
    int64_t& colour = self.state.colour;
    if (self.round() == 0) return self.broadcast(colour = self.id());
    if (self.round() == 1) find_parents(self);
    // The steps after the reductions count from 1.
    const int64_t step = self.round() - reductions(self.node_count());
    constexpr int64_t last_step = 6;
    if (self.state.parents > 1) {
      if (step <= last_step) return;
      colour = first_unheard(self);
      return self.halt();
    }
    const std::optional<int64_t> above = parent_colour(self);
    if (step <= 0) {
      const int place = above.value_or(colour) == colour ? 0 : std::countr_zero<uint64_t>(colour ^ *above);
      colour = 2 * place + ((colour >> place) & 1);
    } else if (step % 2 == 1) {
      colour = above.value_or(colour == 0 ? 1 : 0);
    } else if (colour == 6 - step / 2) {
      colour = first_unheard(self);
    }
    self.broadcast(colour);
    if (step == last_step) self.halt();
  }

 private:
  static int64_t reductions(int64_t colours) {
    int64_t count = 0;
    for (; colours > 6; colours = 2 * id_bits(colours)) ++count;
    return count;
  }

  static void find_parents(auto& self) {
    for (const auto [port, id] : self.inbox()) {
      if (!Problem::is_parent(self.direction(port), id, self.id())) continue;
      self.state.parent_port = port;
      ++self.state.parents;
    }
  }

  static std::optional<int64_t> parent_colour(auto& self) {
    for (const auto [port, colour] : self.inbox()) {
      if (self.state.parents == 1 && port == self.state.parent_port) return colour;
    }
    return std::nullopt;
  }

  static int64_t first_unheard(auto& self) {
    unsigned heard = 0;
    for (const Message colour : self.messages()) heard |= colour < 3 ? 1U << colour : 0;
    return std::countr_one(heard);
  }
};

}  // namespace lockstep
