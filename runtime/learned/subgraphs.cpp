#include "runtime/learned/subgraphs.hpp"

#include <fmt/core.h>

#include "partitions/support/random.hpp"
#include "runtime/learned/overlay.hpp"
#include "runtime/routes/root_sampling.hpp"

namespace lockstep {

/// What is planned on each scene. All members are collective the first time.
struct Subgraphs::Plans {
  Plans(const Learner& node, int hop_count, std::optional<RootSampler> root_sampler)
      : hops(hop_count),
        sampler(node.trace().options.training ? root_sampler : std::nullopt),
        name_of_all(fmt::format("{}-hop subgraphs", hops)),
        name(sampler ? fmt::format("{}{} by rule {} for a cover of {}", Scene::drawn, name_of_all,
                                   static_cast<int>(sampler->rule), sampler->cover)
                     : name_of_all),
        to_graphs(sampler ? channel_to_graphs(node.trace(), node.nodes(), node.nodes()) : nullptr) {}

  const Flooding& all(Scene& scene) const {
    return scene.planned(name_of_all + "/flood", [&] { return Flooding::from(scene.share, hops); });
  }

  const Flooding& flood(Scene& scene) const {
    if (!sampler) return all(scene);
    return scene.planned(name + "/flood", [&] {
      const Route& reports = to_graphs->bind(scene);
      const uint64_t key = random_key(scene.pass_key(), "roots");
      return Flooding::from(scene.share, hops, choose_roots(scene.share, all(scene), reports, *sampler, key));
    });
  }

  double estimate(Scene& scene, double FloodSize::* part) const {
    const FloodSize& size =
        scene.planned(name_of_all + "/size", [&] { return FloodSize::of(scene.share, hops); });
    if (!sampler) return size.*part;
    return size.*part * static_cast<double>(flood(scene).copies.items.size()) / std::max(1.0, size.copies);
  }

  /// An announcement is a root's id, and a bit that tells the neighbour whether it is the parent.
  static Ledger flooding(const Share& share, const Flooding& flood) {
    return ledger_of(share.comm, flood.announcements(share), id_bits(share.facts.nodes) + 1);
  }

  int hops;
  std::optional<RootSampler> sampler;
  std::string name_of_all;
  std::string name;
  Channel* to_graphs;
};

namespace {

template <class Plans>
Overlay overlay_of(const std::shared_ptr<const Plans>& plans) {
  return tagged_overlay(
      plans->name, [plans](Scene& scene) { return &plans->flood(scene).tags; },
      [plans](Scene& scene) { return plans->estimate(scene, &FloodSize::copies); },
      [plans](Scene& scene) { return plans->estimate(scene, &FloodSize::links); });
}

/// To each node at distance `level` from the nearest root, from its neighbours that are nearer.
Route route_outwards(const Share& share, const Flooding& flood, uint32_t level) {
  Array<uint32_t> levels(share.with_ghosts());
  for (size_t node = 0; node < share.owned; ++node)
    levels[node] = std::ranges::min(flood.copies[node], {}, &Flooding::Copy::distance).distance;
  share.halo.refresh(levels);
  Route route({}, share.owned, share.halo);
  for (size_t node = 0; node < share.owned; ++node) {
    for (const LocalId neighbour : share.ports.of(node)) {
      if (levels[node] != level || levels[neighbour] >= level) continue;
      route.sources.items.push_back(neighbour);
      route.traffic.add_edge(1);
    }
    route.sources.close_list();
  }
  return route;
}

}  // namespace

Subgraphs::Subgraphs(const Learner& node, int hops, std::optional<RootSampler> sampler)
    : node_(node),
      plans_(std::make_shared<Plans>(node, hops, sampler)),
      copies_(node.trace(), overlay_of(plans_)) {
  node.trace().count_set_up(plans_->name_of_all, [plans = plans_](Scene& scene) {
    return Plans::flooding(scene.share, plans->all(scene));
  });
  if (!plans_->sampler) return;
  node.trace().count_set_up(plans_->name, [plans = plans_](Scene& scene) {
    return Plans::flooding(scene.share, plans->flood(scene)) += {.collectives = 2};
  });
}

NodeValue Subgraphs::distance() const {
  const size_t width = plans_->hops + 1;
  const auto one_hot = [width, plans = plans_](Scene& scene) {
    const Array<Flooding::Copy>& copies = plans->flood(scene).copies.items;
    Array<float> values(copies.size() * width, 0);
    for (size_t row = 0; row < copies.size(); ++row) values[row * width + copies[row].distance] = 1;
    return values;
  };
  return NodeValue(
      ops::planned_input(node_.trace(), copies_.rows(), width, plans_->name + "/distances", one_hot));
}

Channel* Subgraphs::to_roots() const {
  Domain* const rows = copies_.rows();
  const auto make = [rows, plans = plans_](Scene& scene) {
    return plans->flood(scene).route_to_roots(scene.share, *rows->rows);
  };
  Channel* const channel = planned_channel(node_.trace(), plans_->name + "/to roots", rows, node_.rows(),
                                           Channel::Cost::round, make, rows->estimate);
  channel->rounds = plans_->hops;
  channel->relays = [plans = plans_](Scene& scene) { return plans->flood(scene).convergecast(scene.share); };
  return channel;
}

Pairs Subgraphs::pairs() const {
  // The root learns the edges of its subgraph: each copy sends its id, and each link's other end and
  // features.
  const auto describe = [plans = plans_, links = copies_.neighbours(),
                         features = node_.trace().data.edge_features](Scene& scene) {
    links->bind(scene);
    const size_t id = id_bits(scene.share.facts.nodes);
    Array<int64_t> bits(links->route->targets());
    for (size_t row = 0; row < bits.size(); ++row)
      bits[row] = static_cast<int64_t>(id + links->route->sources[row].size() * (id + 32 * features));
    return ledger_of(scene.share.comm, plans->flood(scene).gathering(scene.share, std::move(bits)), 1);
  };
  node_.trace().count_set_up(plans_->name + "/edges", describe);
  return {
      copies_,
      {.collect = to_roots(),
       .pair_estimate = [plans = plans_](Scene& scene) { return plans->estimate(scene, &FloodSize::pairs); },
       .relays =
           [plans = plans_](Scene& scene) {
             const Flooding& flood = plans->flood(scene);
             return flood.gathering(scene.share, Array<int64_t>(flood.copies.items.size(), 1));
           }}};
}

NodeValue Subgraphs::centroid(NodeValue value) const {
  const auto make = [plans = plans_](Scene& scene) {
    const Lists<Flooding::Copy>& copies = plans->flood(scene).copies;
    Route route({}, copies.items.size());
    for (size_t node = 0; node < copies.size(); ++node) {
      for (size_t row = copies.offsets[node]; row < copies.offsets[node + 1]; ++row) {
        if (copies.items[row].distance == 0) route.sources.items.push_back(static_cast<uint32_t>(row));
      }
      route.sources.close_list();
    }
    return route;
  };
  return NodeValue(ops::aggregate(planned_channel(node_.trace(), plans_->name + "/centroids", copies_.rows(),
                                                  node_.rows(), Channel::Cost::local, make),
                                  value.operation()));
}

NodeValue Subgraphs::over_subgraph(NodeValue value, Pooling pooling) const {
  return pooled(PortValue(send(to_roots(), value.operation())), pooling);
}

NodeValue Subgraphs::context(NodeValue value, Pooling pooling) const {
  if (!plans_->sampler || pooling != Pooling::sum) return pooled(copies_.at_host(value), pooling);
  const auto count = [plans = plans_](Scene& scene) {
    const Lists<Flooding::Copy>& copies = plans->all(scene).copies;
    Array<float> counts(copies.size());
    for (size_t node = 0; node < counts.size(); ++node)
      counts[node] = static_cast<float>(copies[node].size());
    return counts;
  };
  const NodeValue holding(
      ops::planned_input(node_.trace(), node_.rows(), 1, plans_->name_of_all + "/counts", count));
  return holding * mean(copies_.at_host(value));
}

NodeValue Subgraphs::propagated(NodeValue value) const {
  for (int level = 1; plans_->sampler && level <= plans_->hops; ++level) {
    const auto make = [level, plans = plans_](Scene& scene) {
      return route_outwards(scene.share, plans->flood(scene), level);
    };
    Channel* const channel =
        planned_channel(node_.trace(), fmt::format("{}/to level {}", plans_->name, level), node_.rows(),
                        node_.rows(), Channel::Cost::round, make);
    value = value + mean(PortValue(send(channel, value.operation())));
  }
  return value;
}

}  // namespace lockstep
