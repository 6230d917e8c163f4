#include "runtime/rounds/schedule.hpp"

namespace lockstep {

Schedule::Schedule(const Share& share)
    : activity(share.owned, Activity::awake),
      interior_(share.interior),
      ports_(share.ports.neighbours.size()),
      alarm_of_(share.owned) {
  const auto lists = [&] {
    return std::array{SlotList(share.interior), SlotList(share.owned - share.interior)};
  };
  for (int thread = 0; thread < thread_count(); ++thread) threads.push_back({lists(), lists()});
}

size_t Schedule::find_due_nodes(size_t first, size_t count, LocalId* due_nodes) const {
  // A state is due if its bit 2 is set or its bits 0 and 1 are clear. Eight states are tested in one word.
  static_assert(std::to_underlying(Activity::awake) == 0 && std::to_underlying(Activity::nudged) == 4 &&
                std::endian::native == std::endian::little);
  LocalId* next = due_nodes;
  const size_t end = first + count;
  for (; first + 64 <= end; first += 64) {
    uint64_t due_bits = 0;
    for (size_t word = 0; word < 8; ++word) {
      uint64_t states = 0;
      std::memcpy(&states, activity.data() + first + 8 * word, sizeof states);
      const uint64_t due_bytes = (states >> 2 | ~(states | states >> 1)) & 0x0101010101010101;
      due_bits |= (due_bytes * 0x0102040810204080 >> 56) << (8 * word);
    }
    if (due_bits == ~uint64_t{0}) {  // vectorizable
      for (size_t i = 0; i < 64; ++i) *next++ = local_id(first + i);
      continue;
    }
    for (; due_bits != 0; due_bits &= due_bits - 1) *next++ = local_id(first + std::countr_zero(due_bits));
  }
  for (; first < end; ++first) {
    if (activity[first] != Activity::halted && !sleeps(activity[first])) *next++ = local_id(first);
  }
  return next - due_nodes;
}

int64_t Schedule::next_unprompted(int64_t round) {
  bool any_awake = false;
  for (ThreadLists& lists : threads) {
    any_awake |= lists.next[interior].size() + lists.next[boundary].size() > 0;
    if (lists.alarms.empty()) continue;
    for (const Alarm& alarm : lists.alarms) alarms_.push(alarm);
    lists.alarms.clear();
  }
  if (any_awake) return round + 1;
  while (!alarms_.empty() && !is_set(alarms_.top())) alarms_.pop();
  return alarms_.empty() ? never : alarms_.top().round;
}

int64_t Schedule::take_next_round(LocalId node, int64_t round) {
  for (SlotList& list : threads[0].next) list.clear();
  threads[0].alarms.clear();
  if (activity[node] == Activity::awake) return round + 1;
  return activity[node] == Activity::asleep_with_alarm ? alarm_of_[node] : never;
}

void Schedule::begin(int64_t round) {
  for (ThreadLists& lists : threads) {
    for (const Region region : {interior, boundary}) {
      lists.due[region].clear();
      if (lists.next[region].size() > 0) std::swap(lists.due[region], lists.next[region]);
    }
  }
  for (; !alarms_.empty() && alarms_.top().round <= round; alarms_.pop()) {
    if (is_set(alarms_.top())) wake(alarms_.top().node);
  }
}

}  // namespace lockstep
