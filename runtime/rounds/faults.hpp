#pragma once

#include <algorithm>
#include <vector>

#include "partitions/graph/share.hpp"
#include "runtime/ledger.hpp"

namespace lockstep {

/// What goes wrong in a run. From its round on, a crashed node does not act and a failed link carries
/// nothing; a link that appears carries nothing before its round.
struct Faults {
  static constexpr int64_t latest_round = int64_t{1} << 50;
  enum class Kind { crash, fail, appear };
  struct Event {
    int64_t round;
    Kind kind;
    GlobalId node;
    GlobalId other = no_node;  // a link's second end
  };

  // The chance of each message, node, link and link.
  double loss = 0;
  double crash = 0;
  double fail = 0;
  double appear = 0;
  // The round of each of the last three is drawn evenly from this range.
  int64_t first_round = 1;
  int64_t last_round = 1;
  /// These overrule chance. A node crashes at its earliest crash; a link may fail and appear any number of
  /// times.
  std::vector<Event> events = {};

  bool any() const { return loss + crash + fail + appear > 0 || !events.empty(); }
};

/// The faults as they fall on one rank's nodes and ports. They are keyed by ids, so every rank count agrees.
class FaultPlan {
 public:
  struct Change {
    int64_t round;
    LocalId node;
  };

  /// Events for pairs that are not linked have no effect.
  FaultPlan(const Share& share, const Faults& faults, uint64_t seed);

  int64_t crash_round(LocalId node) const { return crash_rounds_.empty() ? never : crash_rounds_[node]; }
  bool link_up(size_t port, int64_t round) const {
    if (link_toggles_.items.empty()) return true;
    const std::span<const int64_t> toggles = link_toggles_[port];
    return (std::ranges::upper_bound(toggles, round) - toggles.begin()) % 2 == 0;
  }
  /// Whether a message that `node` sends on a port, or that is sent to it there, arrives in `round`.
  bool carries_out(LocalId node, size_t port, int64_t round) const;
  bool carries_in(LocalId node, size_t port, int64_t round) const;
  /// Whether chance loses what `node` sends on a port, on an occasion that tells it from its other messages
  /// there.
  bool loses(LocalId node, size_t port, int64_t occasion) const;
  /// Collective: how many nodes have crashed by then.
  int64_t crashed_by(int64_t round) const;

  /// The first round after `round` in which a link fails or appears, or `never`.
  int64_t next_change(int64_t round) const;
  std::span<const Change> changes_in(int64_t round) const;

 private:
  void plan_crashes(const Faults& faults, uint64_t seed);
  void plan_links(const Faults& faults, uint64_t seed);
  bool is_lost(GlobalId sender, GlobalId receiver, Direction at_sender, int64_t round) const;

  const Share& share_;
  double loss_;
  uint64_t loss_key_;
  Array<int64_t> crash_rounds_;
  Lists<int64_t>
      link_toggles_;       // of each port: the ascending rounds in which its link goes down, up, down, ...
  Array<Change> changes_;  // by round
};

}  // namespace lockstep
