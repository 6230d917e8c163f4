#pragma once

#include "partitions/graph/id_index.hpp"
#include "partitions/graph/share.hpp"
#include "runtime/ledger.hpp"
#include "runtime/routes/route.hpp"
#include "runtime/walkers/walker.hpp"

namespace lockstep {

/// Which walks to take. They all run at once, one hop per round.
struct WalkPlan {
  enum class Goal { none, hit, cover };

  int64_t walks = 1;
  int64_t first = 0;          // the number of the first, and numbers key the coins
  GlobalId source = no_node;  // without one, walk w starts at node w mod n
  int64_t steps = 0;          // the most that each takes
  Goal goal = Goal::none;     // a walk that reaches it ends
  GlobalId target = no_node;  // to hit, after at least one step
  bool records_paths = false;
};

struct WalkOutcome {
  Ledger ledger;
  int64_t steps = 0;          // of all walks
  int64_t stuck = 0;          // walks that ended at a node without an exit
  int64_t out_of_steps = 0;   // walks that took all their steps
  Array<int64_t> goal_times;  // of the walks that reached the goal on this rank
  Table<int64_t> paths;       // steps + 1 ids for each walk, with -1 after its end
};

/// Carries walkers from node to node, across ranks too. All members are collective.
class WalkEngine {
 public:
  WalkEngine(const Share& share, WalkRule rule, uint64_t seed);

  WalkOutcome run(const WalkPlan& plan) const;
  /// What it cost nodes to learn what a visit shows of their neighbours.
  Ledger set_up() const;

 private:
  class Run;

  const Share& share_;
  WalkRule rule_;
  uint64_t key_;
  Lists<GlobalId> exit_ids_;  // of owned nodes, and of ghosts if the rule reads them
  Array<RemoteRow> exits_;    // where those of owned nodes lead
  IntegerMap<uint32_t> ghost_with_id_;
};

}  // namespace lockstep
