#pragma once

#include <array>
#include <queue>

#include "runtime/rounds/node.hpp"

namespace lockstep {

/// Which of a rank's nodes act in a round. Interior and boundary nodes are listed apart, since the former
/// can act while the halo is in flight.
class Schedule {
 public:
  enum Region : size_t { interior, boundary };

  /// How many nodes a thread takes at a time.
  static constexpr size_t chunk = 1024;

  struct Alarm {
    int64_t round;
    LocalId node;
    bool operator>(const Alarm& other) const { return round > other.round; }
  };

  /// What one thread adds to.
  struct alignas(64) ThreadLists {
    std::array<SlotList, 2> due;   // by region: awake in this round
    std::array<SlotList, 2> next;  // staying awake for the next
    std::vector<Alarm> alarms = {};
    size_t halted_ports = 0;
  };

  explicit Schedule(const Share& share);

  Array<Activity> activity;
  std::vector<ThreadLists> threads;

  std::pair<size_t, size_t> range(Region region) const {
    return region == interior ? std::pair(size_t{0}, interior_) : std::pair(interior_, activity.size());
  }
  size_t due_count(Region region) const {
    size_t count = 0;
    for (const ThreadLists& lists : threads) count += lists.due[region].size();
    return count;
  }
  /// Once many nodes are due, finding them in order beats jumping through their list.
  bool is_crowded(Region region, size_t nodes) const {
    const auto [begin, end] = range(region);
    return 16 * nodes > end - begin;
  }
  bool lists_all_due(Region region) const {
    return std::ranges::all_of(threads,
                               [=](const ThreadLists& lists) { return lists.due[region].is_complete(); });
  }
  /// The ports of the nodes that have not halted.
  size_t live_ports() const {
    size_t ports = ports_;
    for (const ThreadLists& lists : threads) ports -= lists.halted_ports;
    return ports;
  }

  /// Writes the awake and nudged nodes among [first, first + count) to `due_nodes`, and returns their number.
  size_t find_due_nodes(size_t first, size_t count, LocalId* due_nodes) const;

  /// The first round after `round` in which a node acts without getting a message, or `never`.
  int64_t next_unprompted(int64_t round);
  /// Makes due the nodes that stayed awake and those whose alarm rings.
  void begin(int64_t round);

  /// For a caller that keeps the schedule itself, after a node has acted alone in `round`: when it acts next
  /// without getting a message, or `never`.
  int64_t take_next_round(LocalId node, int64_t round);

  /// Makes a node act in the round that has just begun, unless it has halted.
  void wake(LocalId node) {
    nudge(node, threads[0]);
    if (activity[node] != Activity::halted) activity[node] = Activity::awake;
  }

  void set_alarm(LocalId node, int64_t round, int thread) {
    alarm_of_[node] = round;
    threads[thread].alarms.push_back({round, node});
  }

  static bool sleeps(Activity state) {
    return state == Activity::asleep || state == Activity::asleep_with_alarm;
  }

  /// Turns a sleeping state into its nudged one, and back.
  static Activity toggled(Activity state) { return static_cast<Activity>(static_cast<unsigned>(state) ^ 6U); }

  /// Makes a sleeping node due.
  void nudge(LocalId node, ThreadLists& lists) {
    if (!sleeps(activity[node])) return;
    activity[node] = toggled(activity[node]);
    lists.due[node < interior_ ? interior : boundary].push_back(node);
  }

 private:
  /// A message wakes a node early and so cancels its alarm.
  bool is_set(const Alarm& alarm) const {
    return activity[alarm.node] == Activity::asleep_with_alarm && alarm_of_[alarm.node] == alarm.round;
  }

  size_t interior_;
  size_t ports_;
  Array<int64_t> alarm_of_;
  std::priority_queue<Alarm, std::vector<Alarm>, std::greater<>> alarms_;
};

}  // namespace lockstep
