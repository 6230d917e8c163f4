#include "runtime/learned/pairs.hpp"

#include "partitions/support/errors.hpp"
#include "partitions/support/random.hpp"
#include "runtime/learned/overlay.hpp"
#include "runtime/operations/pair_product.hpp"

namespace lockstep {
namespace {

/// Calls `visit(seat, first seat of its group, the group's size, its first pair)` for every member's seat.
template <class Visit>
void for_each_seat(const Route& collect, const Visit& visit) {
  const Array<size_t>& offsets = collect.sources.offsets;
  for (size_t group = 0, pair = 0; group < collect.targets(); ++group) {
    const size_t size = offsets[group + 1] - offsets[group];
    for (size_t seat = offsets[group]; seat < offsets[group + 1]; ++seat, pair += size)
      visit(seat, offsets[group], size, pair);
  }
}

/// By seat i, the pair (i, i).
Array<uint32_t> diagonal_pairs(const Route& collect) {
  Array<uint32_t> diagonal;
  for_each_seat(collect, [&](size_t seat, size_t first, size_t /*size*/, size_t pair) {
    diagonal.push_back(static_cast<uint32_t>(pair + seat - first));
  });
  return diagonal;
}

Rows seat_rows(const Route& collect, const Rows& members) {
  const Array<uint64_t> keys = collect.halo.with_ghosts<uint64_t>(members.keys);
  Rows seats;
  for (const uint32_t member : collect.sources.items) seats.keys.push_back(keys[member]);
  return seats;
}

Rows pair_rows(const Route& collect, const Rows& seats) {
  Rows pairs;
  for_each_seat(collect, [&](size_t seat, size_t first, size_t size, size_t /*pair*/) {
    for (size_t other = first; other < first + size; ++other)
      pairs.keys.push_back(hash_of(seats.keys[seat], seats.keys[other]));
  });
  checked_cast<uint32_t>(pairs.size(), "the number of pairs on one rank");
  return pairs;
}

/// Each member tells its group whom it hears, and over what kind of edge.
Array<float> edge_matrices(Scene& scene, const Route& collect, const Rows& seats, const Route& neighbours,
                           const Rows& members, size_t features) {
  const Array<uint64_t> keys = neighbours.halo.with_ghosts<uint64_t>(members.keys);
  Lists<uint64_t> heard{neighbours.sources.offsets, {}};
  for (const uint32_t source : neighbours.sources.items) heard.items.push_back(keys[source]);
  Lists<float> described{heard.offsets, {}};
  for (size_t& offset : described.offsets) offset *= features;
  for (const size_t port : neighbours.ports)
    append(described.items, std::span(scene.port_features.values).subspan(port * features, features));
  heard = lists_with_ghosts(collect.halo, std::move(heard));
  described = lists_with_ghosts(collect.halo, std::move(described));

  Array<float> values;
  for_each_seat(collect, [&](size_t seat, size_t first, size_t size, size_t pair) {
    values.resize((pair + size) * (1 + features), 0);
    const auto group = std::span(seats.keys).subspan(first, size);
    const uint32_t member = collect.sources.items[seat];
    for (size_t link = 0; link < heard[member].size(); ++link) {
      const auto other = std::ranges::lower_bound(group, heard[member][link]);
      if (other == group.end() || *other != heard[member][link]) continue;
      float* const entry = &values[(pair + (other - group.begin())) * (1 + features)];
      entry[0] = 1;
      std::ranges::copy(described[member].subspan(link * features, features), entry + 1);
    }
  });
  return values;
}

}  // namespace

Pairs Pairs::of_graph(const Learner& node) {
  Channel* const collect = channel_to_graphs(node.trace(), node.nodes(), node.rows());
  node.trace().count_set_up("members of graphs", [](Scene& /*scene*/) { return Ledger{.collectives = 1}; });
  const auto count_pairs = [collect](Scene& scene) {
    const Lists<uint32_t>& members = collect->bind(scene).sources;
    double pairs = 0;
    for (size_t graph = 0; graph < members.size(); ++graph) pairs += std::pow(members[graph].size(), 2);
    return pairs;
  };
  return {node, {collect, count_pairs}};
}

Pairs::Pairs(const Learner& members, Grouping grouping)
    : members_(members), grouping_(std::make_shared<Grouping>(std::move(grouping))) {
  Channel* const collect = grouping_->collect;
  Domain* const rows = members.rows();
  seats_ = planned_domain(
      members.trace(), rows->name + "/seats",
      [=](Scene& scene) {
        const Route& route = collect->bind(scene);
        return seat_rows(route, *rows->rows);
      },
      rows->estimate);
  pairs_ = planned_domain(
      members.trace(), rows->name + "' pairs",
      [collect, seats = seats_](Scene& scene) {
        seats->bind(scene);
        return pair_rows(collect->bind(scene), *seats->rows);
      },
      grouping_->pair_estimate);
}

NodeValue Pairs::edges() const {
  const size_t features = members_.trace().data.edge_features;
  const auto make = [features, collect = grouping_->collect, links = members_.neighbours(),
                     seats = seats_](Scene& scene) {
    for (Domain* const domain : {seats, &links->links, &collect->links}) domain->bind(scene);
    return edge_matrices(scene, *collect->route, *seats->rows, *links->route, *links->source->rows, features);
  };
  return NodeValue(ops::planned_input(members_.trace(), pairs_, 1 + features, seats_->name + "/edges", make));
}

Channel* Pairs::between_seats_and_members(bool inward) const {
  const auto make = [inward, collect = grouping_->collect](Scene& scene) {
    const Route& collected = collect->bind(scene);
    const Route to_seats(one_each(collected.sources.items), collected.source_rows, collected.halo);
    return inward ? to_seats : opposite(scene.share.comm, to_seats);
  };
  const auto& relays = grouping_->relays;
  Domain* const rows = members_.rows();
  Channel* const channel = planned_channel(
      members_.trace(), seats_->name + (inward ? "/in" : "/out"), inward ? rows : seats_,
      inward ? seats_ : rows, relays ? Channel::Cost::round : Channel::Cost::local, make, rows->estimate);
  channel->rounds = grouping_->collect->rounds;
  channel->relays = [inward, relays](Scene& scene) {
    std::vector<Route::Traffic> rounds = relays(scene);
    if (!inward) std::ranges::reverse(rounds);
    return rounds;
  };
  return channel;
}

NodeValue Pairs::at_members(NodeValue at_seats) const {
  return sum(PortValue(send(between_seats_and_members(false), at_seats.operation())));
}

NodeValue Pairs::on_diagonal(NodeValue value) const {
  const NodeValue seated = sum(PortValue(send(between_seats_and_members(true), value.operation())));
  const auto make = [collect = grouping_->collect, pairs = pairs_](Scene& scene) {
    return collecting(diagonal_pairs(collect->bind(scene)), pairs->size());
  };
  return NodeValue(ops::aggregate(planned_channel(members_.trace(), pairs_->name + "/from seats", seats_,
                                                  pairs_, Channel::Cost::local, make),
                                  seated.operation()));
}

NodeValue Pairs::product(NodeValue a, NodeValue b) const {
  if (a.operation()->domain != pairs_ || b.operation()->domain != pairs_ || a.width() != b.width())
    throw RunError("a product needs two values of the {} that are equally wide", pairs_->name);
  if (!grouping_->relays) members_.trace().count_collective();
  return NodeValue(ops::pair_product(grouping_->collect, a.operation(), b.operation()));
}

NodeValue Pairs::diagonal(NodeValue value) const {
  const auto make = [collect = grouping_->collect, pairs = pairs_](Scene& scene) {
    return copying(diagonal_pairs(collect->bind(scene)), pairs->size());
  };
  return at_members(NodeValue(ops::aggregate(planned_channel(members_.trace(), pairs_->name + "/diagonal",
                                                             pairs_, seats_, Channel::Cost::local, make),
                                             value.operation())));
}

NodeValue Pairs::row(NodeValue value, Pooling pooling) const {
  const auto make = [collect = grouping_->collect, pairs = pairs_](Scene& scene) {
    Route route({}, pairs->size());
    route.sources.items.resize(pairs->size());
    std::iota(route.sources.items.begin(), route.sources.items.end(), 0);
    for_each_seat(collect->bind(scene), [&](size_t /*seat*/, size_t /*first*/, size_t size, size_t pair) {
      route.sources.offsets.push_back(pair + size);
    });
    return route;
  };
  Channel* const channel = planned_channel(members_.trace(), pairs_->name + "/by row", pairs_, seats_,
                                           Channel::Cost::local, make, pairs_->estimate);
  return at_members(pooled(PortValue(ops::gather(channel, value.operation())), pooling));
}

}  // namespace lockstep
