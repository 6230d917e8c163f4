#include "partitions/partitioners/coarsening.hpp"

#include <tuple>

#include "partitions/partitioners/multilevel.hpp"
#include "partitions/support/random.hpp"

namespace lockstep {
namespace {

/// Pairs the nodes of one level. Every choice follows from global ids, weights and the key.
class Pairing {
 public:
  Pairing(const Level& level, int64_t weight_limit, uint64_t key)
      : level_(level),
        share_(level.share),
        limit_(weight_limit),
        key_(key),
        weights_(share_.halo.with_ghosts<int64_t>(level.node_weights)),
        partners_(share_.with_ghosts(), Partner{}) {}

  /// For each owned node, an id that it shares with its partner. There are at most `wanted` pairs.
  Array<int64_t> labels(int64_t wanted) && {
    match_neighbours();
    // The leaves of a hub have no edge to match along, and neither has a component that is one node.
    if (pairs() < std::min(wanted, share_.facts.nodes / 4))
      pair_alike([this](size_t node) { return id_of(favourite(node, false)); });
    constexpr int64_t ids_per_group = 256;
    if (pairs() < std::min(wanted, 1 + share_.facts.nodes / 16))
      pair_alike([this](size_t node) { return share_.ids[node] / ids_per_group * ids_per_group; });
    if (pairs() > wanted) keep_lightest(wanted);
    Array<int64_t> labels(share_.owned);
    for (size_t node = 0; node < share_.owned; ++node) labels[node] = label_of(node);
    return labels;
  }

 private:
  static constexpr uint32_t nobody = std::numeric_limits<uint32_t>::max();
  struct Partner {
    int64_t id = no_node;
    int64_t weight = 0;
  };

  bool is_free(size_t node) const { return partners_[node].id == no_node; }
  int64_t id_of(uint32_t node) const { return node == nobody ? no_node : share_.ids[node]; }
  int64_t label_of(size_t node) const {
    return is_free(node) ? share_.ids[node] : std::min<int64_t>(share_.ids[node], partners_[node].id);
  }
  int64_t pairs() const {
    int64_t paired = 0;
    for (size_t node = 0; node < share_.owned; ++node) paired += is_free(node) ? 0 : 1;
    return share_.comm.sum(paired) / 2;
  }

  /// The neighbour over the edge that is heaviest for the size of its ends. Both ends score an edge alike.
  uint32_t favourite(size_t node, bool only_available) const {
    uint32_t best = nobody;
    std::pair<double, uint64_t> best_score{0, 0};
    for (size_t port = share_.ports.offsets[node]; port < share_.ports.offsets[node + 1]; ++port) {
      const LocalId other = share_.ports.neighbours[port];
      if (only_available && (!is_free(other) || weights_[node] + weights_[other] > limit_)) continue;
      const auto [low, high] = std::minmax(share_.ids[node], share_.ids[other]);
      const std::pair score{static_cast<double>(level_.edge_weight(port)) /
                                static_cast<double>(weights_[node] * weights_[other]),
                            hash_of(key_, low, high)};
      if (score > best_score) std::tie(best, best_score) = std::pair(other, score);
    }
    return best;
  }

  /// Two nodes that propose to each other are matched. Later sweeps would find few more.
  void match_neighbours() {
    constexpr int sweeps = 6;
    Array<uint32_t> chosen(share_.owned);
    Array<int64_t> proposals(share_.with_ghosts());
    for (int sweep = 0; sweep < sweeps; ++sweep) {
      for (size_t node = 0; node < share_.owned; ++node) {
        const bool jilted = sweep > 0 && is_free(node) && chosen[node] != nobody && !is_free(chosen[node]);
        if (sweep == 0 || jilted) chosen[node] = favourite(node, true);
        proposals[node] = id_of(chosen[node]);
      }
      share_.halo.refresh(proposals);
      for (size_t node = 0; node < share_.owned; ++node) {
        if (chosen[node] != nobody && proposals[chosen[node]] == share_.ids[node])
          partners_[node] = {proposals[node], weights_[chosen[node]]};
      }
      share_.halo.refresh(partners_);
    }
  }

  /// Pairs free nodes that name the same node, on that node's rank and the lightest first.
  template <class Named>
  void pair_alike(const Named& named_by) {
    struct Suitor {
      int64_t named;
      int64_t weight;
      int64_t id;
      auto operator<=>(const Suitor&) const = default;
    };
    Array<Suitor> own;
    for (size_t node = 0; node < share_.owned; ++node) {
      const int64_t named = is_free(node) ? named_by(node) : no_node;
      if (named != no_node) own.push_back({named, weights_[node], share_.ids[node]});
    }
    Shuffle shuffle(share_.comm, own.size(), [&](size_t i) { return level_.nodes.owner(own[i].named); });
    const Array<Suitor> suitors = shuffle.send([&](size_t i) { return own[i]; });
    Array<size_t> order(suitors.size());
    std::iota(order.begin(), order.end(), size_t{0});
    std::ranges::sort(order, {}, [&](size_t i) { return suitors[i]; });
    Array<Partner> found(suitors.size(), Partner{});
    for (size_t i = 0; i + 1 < order.size(); ++i) {
      const Suitor& first = suitors[order[i]];
      const Suitor& second = suitors[order[i + 1]];
      if (first.named != second.named || first.weight + second.weight > limit_) continue;
      found[order[i]] = {second.id, second.weight};
      found[order[++i]] = {first.id, first.weight};
    }
    const Array<Partner> answers = shuffle.reply([&](size_t i) { return found[i]; });
    for (size_t i = 0; i < own.size(); ++i) partners_[own[i].id - level_.nodes.begin()] = answers[i];
  }

  void keep_lightest(int64_t wanted) {
    const int64_t nodes = share_.facts.nodes;
    const Permutation ties(key_, nodes);
    Array<int64_t> keys;
    for (size_t node = 0; node < share_.owned; ++node) {
      if (is_free(node)) continue;
      keys.push_back((weights_[node] + partners_[node].weight) * nodes +
                     static_cast<int64_t>(ties(label_of(node))));
    }
    const Array<int64_t> places = distinct_keys(share_.comm, keys).find(share_.comm, keys);
    for (size_t node = 0, next = 0; node < share_.owned; ++node) {
      if (!is_free(node) && places[next++] >= wanted) partners_[node] = {};
    }
  }

  const Level& level_;
  const Share& share_;
  int64_t limit_;
  uint64_t key_;
  Array<int64_t> weights_;  // of owned nodes and ghosts, as are the partners
  Array<Partner> partners_;
};

/// A coarse image of a graph, with each of the graph's nodes' id in it.
struct Image {
  Level level;
  Table<int64_t> of_node;
};

/// Shrinks to `least` nodes, or until nodes and ports together are at most `small_enough`.
Image shrunk(const Graph& graph, int64_t least, int64_t small_enough, uint64_t seed) {
  const Array<GlobalId> ids = graph.ids();
  Image image{{graph.nodes, share_in_place(graph), Array<int64_t>(ids.size(), 1), {}},
              {graph.nodes, 1, {ids.begin(), ids.end()}}};
  // Under this limit any two nodes of up to twice the final mean may pair, and most nodes are such.
  const int64_t weight_limit = 4 * (1 + graph.facts.nodes / least);
  for (const GraphFacts& facts = image.level.share.facts;
       facts.nodes > least && facts.nodes + 2 * facts.links > small_enough;) {
    const uint64_t key = hash_of(random_key(seed, "matching"), facts.nodes);
    Contraction step =
        contract(image.level, Pairing(image.level, weight_limit, key).labels(facts.nodes - least));
    Table<int64_t> labels{image.level.nodes, 1, Array<int64_t>(image.level.share.owned)};
    for (size_t node = 0; node < labels.values.size(); ++node)
      labels.values[node] = step.coarse_ids[step.slots[node]];
    image.level = std::move(step.coarse);
    image.of_node.values = labels.fetch(graph.comm, image.of_node.values);
  }
  return image;
}

/// METIS's result depends on the order of ports, which a contraction leaves as the ranks met them.
void sort_ports(Level& level) {
  Ports<LocalId>& ports = level.share.ports;
  std::vector<std::pair<LocalId, int64_t>> row;
  for (size_t node = 0; node < level.share.owned && !level.edge_weights.empty(); ++node) {
    row.clear();
    for (size_t port = ports.offsets[node]; port < ports.offsets[node + 1]; ++port)
      row.emplace_back(ports.neighbours[port], level.edge_weights[port]);
    std::ranges::sort(row, {}, [&](const auto& edge) { return level.share.ids[edge.first]; });
    for (size_t i = 0, port = ports.offsets[node]; i < row.size(); ++i, ++port)
      std::tie(ports.neighbours[port], level.edge_weights[port]) = row[i];
  }
}

}  // namespace

Clusters matched_clusters(const Graph& graph, int64_t wanted, uint64_t seed) {
  return {wanted, shrunk(graph, wanted, 0, seed).of_node};
}

Clusters metis_parts(const Graph& graph, int parts, uint64_t seed) {
  if (parts == 1) return {1, {graph.nodes, 1, Array<int64_t>(graph.nodes.count(), 0)}};
  constexpr int64_t nodes_per_part = 20;
  Image image = shrunk(graph, nodes_per_part * parts, direct_size, seed);
  sort_ports(image.level);
  const Table<int> part_of{image.level.nodes, 1, run_metis(image.level, parts, allowed_imbalance, seed)};
  image.of_node.values = part_of.as<int64_t>().fetch(graph.comm, image.of_node.values);
  return {parts, std::move(image.of_node)};
}

}  // namespace lockstep
