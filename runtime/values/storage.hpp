#pragma once

#include "runtime/values/stages.hpp"

namespace lockstep {

/// Where a step finds or puts a value.
struct Place {
  enum class Kind {
    scratch,  // a block of it, in a thread's slot
    block,    // the block's rows of the stored value
    whole,    // all of the stored value
  };
  Operation* value;
  Kind kind;
  size_t slot = 0;
};

struct PlacedStage {
  struct Step {
    Operation* operation;
    Place out;
    std::vector<Place> in;
  };
  /// A value that the stage stores, and the one whose memory it takes over, if any.
  struct Store {
    Operation* value;
    Operation* replaces;
  };
  struct Slot {
    Domain* domain;
    size_t width;
  };

  Domain* root;
  bool whole;
  std::vector<Step> steps = {};
  std::vector<Slot> slots = {};
  std::vector<Store> stores = {};
  std::vector<Operation*> frees = {};  // the stored values that nothing needs afterwards
};

/// Gives every value a place, using memory again as soon as its value has been read for the last time.
std::vector<PlacedStage> place_values(const Staging& staging, const std::vector<Operation*>& outputs);

}  // namespace lockstep
