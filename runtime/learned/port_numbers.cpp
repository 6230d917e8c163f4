#include "partitions/support/random.hpp"
#include "runtime/learned/overlay.hpp"

namespace lockstep {
namespace {

/// Collective: for each port, the number that its node gives it and that which the neighbour gives its own
/// end. A node shuffles its numbers, so that they say nothing about the order of ids.
Array<float> number_ports(const Share& share) {
  const Ports<LocalId>& ports = share.ports;
  const Lists<int64_t> known = lists_with_ghosts(share.halo, neighbour_ids(share));
  const auto number = [&](size_t node, size_t place) {
    const Permutation shuffle(hash_of(random_key(0, "ports"), share.ids[node]), known[node].size());
    return static_cast<float>(shuffle(place));
  };
  Array<float> numbers;
  for (size_t node = 0; node < share.owned; ++node) {
    for (size_t place = 0; place < ports.degree(node); ++place) {
      const size_t port = ports.offsets[node] + place;
      const auto theirs = known[ports.neighbours[port]];
      const auto back = std::ranges::equal_range(theirs, int64_t{share.ids[node]});
      // Of two opposite arcs, a node's incoming one comes first.
      const auto end = ports.direction(port) == Direction::in ? back.end() - 1 : back.begin();
      append(numbers, std::array{number(node, place), number(ports.neighbours[port], end - theirs.begin())});
    }
  }
  return numbers;
}

}  // namespace

PortValue Learner::port_numbers(Hearing hearing) const {
  Channel* const channel = neighbours(hearing);
  const std::string key = channel->name + "/port numbers";
  const auto by_link = [hearing, links = overlay_->links](Scene& scene) {
    const Array<float>& numbers = scene.planned("port numbers", [&] { return number_ports(scene.share); });
    const NeighbourChoice choice{.with_self = hearing == Hearing::with_itself, .records_ports = true};
    const Route route = links(scene, choice);
    Array<float> values(2 * route.links(), -1);
    for (size_t link = 0; link < route.ports.size(); ++link) {
      if (route.ports[link] != Route::no_port)
        std::copy_n(&numbers[2 * route.ports[link]], 2, &values[2 * link]);
    }
    return values;
  };
  count_announcement(*trace_, "port numbers", static_cast<int64_t>(std::bit_width(max_degree())));
  return PortValue(
      trace_->once(key, [&] { return ops::planned_input(*trace_, &channel->links, 2, key, by_link); }));
}

}  // namespace lockstep
