#pragma once

#include "partitions/graph/ids.hpp"
#include "partitions/support/random.hpp"

namespace lockstep {

/// An id, in a fixed order that has nothing to do with the graph. Ids often rise along paths, where ties
/// broken by id fall one after another; in this order they fall in O(log n) steps. It says no more than the
/// id, and is metered as one. Node 0 comes first.
constexpr std::uint64_t scrambled(GlobalId id) { return mix(static_cast<std::uint64_t>(id)); }

constexpr GlobalId unscrambled(std::uint64_t x) {
  x = (x ^ (x >> 31) ^ (x >> 62)) * 0x319642b2d24d8ec3ULL;
  x = (x ^ (x >> 27) ^ (x >> 54)) * 0x96de1b173f119089ULL;
  return global_id(static_cast<std::int64_t>(x ^ (x >> 30) ^ (x >> 60)));
}

static_assert(unscrambled(scrambled(global_id(123'456'789))) == 123'456'789);

}  // namespace lockstep
