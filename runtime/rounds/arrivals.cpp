#include "runtime/rounds/arrivals.hpp"

#include <algorithm>

namespace lockstep {

void Arrivals::expect(bool all_noted) {
  // A program that is over after a few sparse rounds, like a search of a small world, would only lose by it.
  constexpr int64_t rounds_without = 8;
  on_ = all_noted && has_hubs() && ++chances_ > rounds_without;
  if (on_ && cells_.empty()) cells_.assign(wiring_.share->ports.neighbours.size() / ports_per_cell + 1, 0);
}

PortList Arrivals::take(LocalId node, std::vector<uint32_t>& room) {
  const std::span<uint32_t> page = page_of(node);
  const size_t count = page.empty() ? 0 : std::exchange(page[0], 0);
  if (count == page.size()) return {wiring_.share->ports.degree(node)};
  room.clear();
  for (const uint32_t slot : page.subspan(1, count)) list_ports(node, local_id(slot), room);
  std::ranges::sort(room);
  room.erase(std::ranges::unique(room).begin(), room.end());
  return {room.size(), room.data()};
}

/// Those that read the slot. A neighbour with arcs both ways broadcasts to two.
void Arrivals::list_ports(LocalId node, LocalId slot, std::vector<uint32_t>& ports) const {
  const Share& share = *wiring_.share;
  if (wiring_.port_slots.empty()) {
    const auto neighbours = share.ports.of(node);
    const auto id_of = [&](LocalId neighbour) { return share.ids[neighbour]; };
    auto place = std::ranges::lower_bound(neighbours, id_of(slot), {}, id_of);
    for (; place != neighbours.end() && *place == slot; ++place)
      ports.push_back(static_cast<uint32_t>(place - neighbours.begin()));
  } else if (slot < wiring_.own_slots) {
    ports.push_back(static_cast<uint32_t>(wiring_.port_slots[slot] - offsets_[node]));
  } else {
    ports.push_back(wiring_.listeners[slot - wiring_.own_slots].front().port);
  }
}

}  // namespace lockstep
