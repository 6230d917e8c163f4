#include "runtime/rounds/faults.hpp"

#include <map>

#include "partitions/support/random.hpp"
#include "partitions/support/threads.hpp"

namespace lockstep {
namespace {

/// Gives the rounds in which one kind of fault affects each node or link.
class FaultTimeSampler {
 public:
  FaultTimeSampler(const Faults& faults, Faults::Kind kind, double probability, uint64_t seed)
      : faults_(faults),
        kind_(kind),
        probability_(probability),
        key_(hash_of(random_key(seed, "faults"), kind)) {
    for (const Faults::Event& event : faults.events) {
      if (event.kind == kind) listed_rounds_.emplace(std::minmax(event.node, event.other), event.round);
    }
  }

  bool is_active() const { return probability_ > 0 || !listed_rounds_.empty(); }

  /// Calls `visit(round, kind)` for each listed event of a node or link, or else for the sampled one, if any.
  void visit_events(GlobalId node, GlobalId other, const auto& visit) const {
    const Endpoints endpoints = std::minmax(node, other);
    const auto [first, last] = listed_rounds_.equal_range(endpoints);
    for (auto event = first; event != last; ++event) visit(event->second, kind_);
    if (first != last || probability_ == 0) return;
    Coins coins(key_, hash_of(endpoints.first, endpoints.second));
    if (!coins.chance(probability_)) return;
    visit(
        faults_.first_round + static_cast<int64_t>(coins.below(faults_.last_round - faults_.first_round + 1)),
        kind_);
  }

 private:
  using Endpoints = std::pair<GlobalId, GlobalId>;
  const Faults& faults_;
  Faults::Kind kind_;
  double probability_;
  uint64_t key_;
  std::multimap<Endpoints, int64_t> listed_rounds_;
};

}  // namespace

FaultPlan::FaultPlan(const Share& share, const Faults& faults, uint64_t seed)
    : share_(share), loss_(faults.loss), loss_key_(random_key(seed, "loss")) {
  plan_crashes(faults, seed);
  plan_links(faults, seed);
}

void FaultPlan::plan_crashes(const Faults& faults, uint64_t seed) {
  const FaultTimeSampler crashes(faults, Faults::Kind::crash, faults.crash, seed);
  crash_rounds_.assign(crashes.is_active() ? share_.owned : 0, never);
  parallel_for(crash_rounds_.size(), [&](size_t node) {
    crashes.visit_events(share_.ids[node], no_node, [&](int64_t round, Faults::Kind /*kind*/) {
      crash_rounds_[node] = std::min(crash_rounds_[node], round);
    });
  });
}

/// A link is initially down if its first event is `appear`. Within one round, `fail` overrides `appear`.
void FaultPlan::plan_links(const Faults& faults, uint64_t seed) {
  const FaultTimeSampler failures(faults, Faults::Kind::fail, faults.fail, seed);
  const FaultTimeSampler appearances(faults, Faults::Kind::appear, faults.appear, seed);
  if (!failures.is_active() && !appearances.is_active()) return;
  std::vector<std::pair<int64_t, bool>> events;  // the round, and whether the link fails in it
  const auto add_event = [&](int64_t round, Faults::Kind kind) {
    events.emplace_back(round, kind == Faults::Kind::fail);
  };
  for (LocalId node{}; node < share_.owned; ++node) {
    for (const LocalId neighbour : share_.ports.of(node)) {
      events.clear();
      failures.visit_events(share_.ids[node], share_.ids[neighbour], add_event);
      appearances.visit_events(share_.ids[node], share_.ids[neighbour], add_event);
      std::ranges::sort(events);
      if (!events.empty() && events.front().first > 0 && !events.front().second)
        events.emplace(events.begin(), 0, true);
      bool is_down = false;
      for (size_t i = 0; i < events.size(); ++i) {
        const auto [round, fails] = events[i];
        const bool is_overridden = i + 1 < events.size() && events[i + 1].first == round;
        if (is_overridden || fails == is_down) continue;
        is_down = fails;
        link_toggles_.items.push_back(round);
        if (round > 0) changes_.push_back({round, node});
      }
      link_toggles_.close_list();
    }
  }
  std::ranges::stable_sort(changes_, {}, &Change::round);
}

bool FaultPlan::is_lost(GlobalId sender, GlobalId receiver, Direction at_sender, int64_t round) const {
  return loss_ > 0 && Coins(hash_of(loss_key_, round, at_sender, receiver), sender).chance(loss_);
}

bool FaultPlan::loses(LocalId node, size_t port, int64_t occasion) const {
  return loss_ > 0 && is_lost(share_.ids[node], share_.ids[share_.ports.neighbours[port]],
                              share_.ports.direction(port), occasion);
}

int64_t FaultPlan::crashed_by(int64_t round) const {
  return share_.comm.sum<int64_t>(
      std::ranges::count_if(crash_rounds_, [round](int64_t crash) { return crash <= round; }));
}

bool FaultPlan::carries_out(LocalId node, size_t port, int64_t round) const {
  return link_up(port, round) && !loses(node, port, round);
}

bool FaultPlan::carries_in(LocalId node, size_t port, int64_t round) const {
  return link_up(port, round) && !is_lost(share_.ids[share_.ports.neighbours[port]], share_.ids[node],
                                          reversed(share_.ports.direction(port)), round);
}

int64_t FaultPlan::next_change(int64_t round) const {
  const auto next = std::ranges::upper_bound(changes_, round, {}, &Change::round);
  return next == changes_.end() ? never : next->round;
}

std::span<const FaultPlan::Change> FaultPlan::changes_in(int64_t round) const {
  return std::ranges::equal_range(changes_, round, {}, &Change::round);
}

}  // namespace lockstep
