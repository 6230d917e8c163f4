#pragma once

#include <cstdint>

namespace lockstep {

// Both convert to integers, so they index arrays, but neither can be made from the other by accident.

/// A node's place among the sorted names of all nodes.
enum GlobalId : std::int64_t {};
/// A node's place in one rank's share.
enum LocalId : std::uint32_t {};

constexpr GlobalId no_node{-1};

constexpr GlobalId global_id(std::int64_t place) { return static_cast<GlobalId>(place); }
constexpr LocalId local_id(std::uint64_t place) { return static_cast<LocalId>(place); }
LocalId local_id(GlobalId) = delete;
GlobalId global_id(LocalId) = delete;

constexpr LocalId& operator++(LocalId& id) { return id = local_id(id + 1U); }

/// Where an arc points, seen from the node that has the port. As a choice of ports, `both` means all.
enum class Direction : std::uint8_t { in = 1, out = 2, both = 3 };

constexpr bool includes(Direction choice, Direction port) {
  return (static_cast<unsigned>(choice) & static_cast<unsigned>(port)) != 0;
}
constexpr Direction reversed(Direction direction) {
  if (direction == Direction::both) return direction;
  return direction == Direction::in ? Direction::out : Direction::in;
}

}  // namespace lockstep
