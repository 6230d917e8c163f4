#pragma once

#include "models/support/scrambled_id.hpp"
#include "runtime/rounds/program.hpp"

namespace lockstep {

/// Each component elects its first node in scrambled order: every node passes on the best that it has heard
/// of. In at most diameter + 1 rounds, a node changes its mind O(log n) times.
struct Election {
  static constexpr Declaration declaration{.knows = {.id = true}};
  using Message = uint64_t;  // a scrambled id
  using Combine = Least<uint64_t>;
  struct State {
    Message best = Combine::neutral;
    bool leads = false;
  };

  static void measure(Meter& meter, Message candidate) { meter.id(unscrambled(candidate)); }

  void round(auto& self) const {
    const Message candidate = self.round() == 0 ? scrambled(self.id()) : self.combined();
    if (candidate < self.state.best) {
      self.state = {candidate, self.round() == 0};
      self.broadcast(candidate);
    }
    self.sleep();
  }
};

}  // namespace lockstep
