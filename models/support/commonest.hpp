#pragma once

#include <algorithm>
#include <bit>

#include "partitions/graph/ids.hpp"
#include "runtime/rounds/workspace.hpp"

namespace lockstep {

/// The commonest of one or more ids; of several, the least. Their number times the largest is below 2^62.
inline GlobalId commonest(std::span<const GlobalId> ids, Workspace& workspace) {
  // A count and an id in one word, so that the greatest word is the answer.
  const int64_t once = int64_t{1} << (63 - std::bit_width(ids.size()));
  const int64_t id_mask = once - 1;
  const auto id_in = [id_mask](int64_t word) { return global_id(id_mask - (word & id_mask)); };
  int64_t best = 0;

  constexpr size_t few = 4;
  if (ids.size() <= few) {
    const auto at = [&](size_t i) -> int64_t {
      return i < ids.size() ? ids[i] : -1 - static_cast<int64_t>(i);
    };
    for (size_t i = 0; i < few; ++i) {
      int64_t word = i < ids.size() ? once + id_mask - at(i) : 0;
      for (size_t j = 0; j < i; ++j) word += at(i) == at(j) ? once : 0;
      best = std::max(best, word);
    }
    return id_in(best);
  }

  // Once communities have formed, a label taken at random usually has a majority.
  for (const GlobalId guess : {ids[ids.size() / 2], ids[ids.size() / 4]}) {
    if (2 * std::ranges::count(ids, guess) > std::ssize(ids)) return guess;
  }
  // Before they have, the labels are the neighbours' own ids, in ascending order.
  if (std::ranges::adjacent_find(ids, std::greater_equal<>()) == ids.end()) return ids.front();

  const int shift = std::countl_zero(3 * ids.size());
  const size_t mask = ~size_t{0} >> shift;
  const std::span<int64_t> table = workspace.integers(mask + 1);
  for (const GlobalId id : ids) {
    const int64_t key = id_mask - id;
    size_t place = static_cast<uint64_t>(key) * 0x9e3779b97f4a7c15ULL >> shift;
    while (std::min(table[place], (table[place] & id_mask) ^ key) != 0) place = (place + 1) & mask;
    table[place] = (table[place] | key) + once;
    best = std::max(best, table[place]);
  }
  return id_in(best);
}

}  // namespace lockstep
