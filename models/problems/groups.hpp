#pragma once
// Sets of nodes that span the ranks, for checkers. Each is named by a node's id.

#include "partitions/graph/id_index.hpp"
#include "partitions/graph/share.hpp"

namespace lockstep {

/// Collective: for each owned node, the least id in its component, directions aside. With `joins`, an edge
/// counts only if that is set at one of its ports.
Array<GlobalId> components_of(const Share& share, const Array<uint8_t>* joins = nullptr);

/// Collective: for each owned node, the `value_of` all nodes in its group, merged in any order from
/// `neutral`.
template <class T, class Value, class Merge>
Array<T> over_groups(const Share& share, std::span<const GlobalId> groups, const T& neutral,
                     const Value& value_of, const Merge& merge) {
  const auto merged = [&](const IdIndex& index, std::span<const GlobalId> names, const auto& value_at) {
    Array<T> totals(index.size(), neutral);
    for (size_t i = 0; i < names.size(); ++i) {
      T& total = totals[index.place(names[i])];
      total = merge(total, value_at(i));
    }
    return totals;
  };
  const IdIndex here{groups};
  Array<T> totals = merged(here, groups, value_of);
  if (share.comm.size() > 1) {
    const Ranges holders = Ranges::even(share.comm, share.facts.nodes);
    Shuffle shuffle(share.comm, here.size(), [&](size_t i) { return holders.owner(here.ids()[i]); });
    const Array<GlobalId> names = shuffle.send([&](size_t i) { return global_id(here.ids()[i]); });
    const Array<T> parts = shuffle.send([&](size_t i) { return totals[i]; });
    const IdIndex held{std::span<const GlobalId>(names)};
    const Array<T> wholes = merged(held, names, [&](size_t i) { return parts[i]; });
    totals = shuffle.reply([&](size_t i) { return wholes[held.place(names[i])]; });
  }
  Array<T> result(groups.size());
  for (size_t node = 0; node < groups.size(); ++node) result[node] = totals[here.place(groups[node])];
  return result;
}

template <class Value>
Array<int64_t> sum_over_groups(const Share& share, std::span<const GlobalId> groups, const Value& value_of) {
  return over_groups<int64_t>(share, groups, 0, value_of, std::plus<>());
}

/// Collective: how many groups there are, if each is named by a member.
int64_t count_groups(const Share& share, std::span<const GlobalId> groups);

}  // namespace lockstep
