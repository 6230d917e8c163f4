// All sets of a graph lie on the rank that holds its row, where the readout's route lists its nodes.
#include "runtime/learned/node_sets.hpp"

#include "partitions/graph/small_graph.hpp"
#include "partitions/mpi/shuffle.hpp"
#include "partitions/support/errors.hpp"
#include "partitions/support/random.hpp"
#include "partitions/support/subsets.hpp"
#include "runtime/learned/overlay.hpp"

namespace lockstep {
namespace {

struct PlannedSets {
  Rows rows;
  Lists<uint32_t> members;  // as rows of the readout's source
  Lists<uint32_t> neighbours;
  Array<float> types;
};

constexpr size_t type_count(size_t size) { return size * (size - 1) / 2 + 1; }

/// The colexicographic numbers of the paths and triangles on three nodes, ascending.
Array<uint64_t> connected_triples(const SmallGraph& graph, const Subsets& subsets) {
  Array<uint64_t> numbers;
  for (uint32_t middle = 0; middle < graph.size(); ++middle) {
    const auto around = graph.neighbours(middle);
    for (size_t i = 0; i < around.size(); ++i) {
      for (size_t j = 0; j < i; ++j) {
        std::array set{middle, around[i], around[j]};
        std::ranges::sort(set);
        numbers.push_back(subsets.number_of(set));
      }
    }
  }
  std::ranges::sort(numbers);
  numbers.erase(std::unique(numbers.begin(), numbers.end()), numbers.end());
  return numbers;
}

/// Adds the sets of one graph, whose nodes are the `sources` with these `ids`.
void add_sets(PlannedSets& sets, const SmallGraph& graph, std::span<const uint32_t> sources,
              std::span<const uint64_t> ids, size_t size, bool connected) {
  const Subsets subsets(graph.size(), size);
  const Array<uint64_t> chosen = connected ? connected_triples(graph, subsets) : Array<uint64_t>();
  const size_t count = connected ? chosen.size() : subsets.count(size);
  const size_t first = sets.rows.size();
  checked_cast<uint32_t>(first + count, "the number of sets on one rank");
  std::vector<uint32_t> set(size);
  std::vector<uint32_t> other;
  for (size_t place = 0; place < count; ++place) {
    subsets.find(connected ? chosen[place] : place, set);
    uint64_t key = 0;
    size_t ends = 0;
    for (size_t leaving = 0; leaving < size; ++leaving) {
      key = hash_of(key, ids[set[leaving]]);
      sets.members.items.push_back(sources[set[leaving]]);
      for (const uint32_t joining : graph.neighbours(set[leaving])) {
        if (std::ranges::count(set, joining) > 0) {
          ++ends;
          continue;
        }
        other = set;
        other[leaving] = joining;
        std::ranges::sort(other);
        const uint64_t number = subsets.number_of(other);
        const auto found = std::ranges::lower_bound(chosen, number);
        if (connected && (found == chosen.end() || *found != number)) continue;
        sets.neighbours.items.push_back(first + (connected ? found - chosen.begin() : number));
      }
    }
    sets.rows.keys.push_back(key);
    sets.members.close_list();
    sets.neighbours.close_list();
    for (size_t type = 0; type < type_count(size); ++type) sets.types.push_back(2 * type == ends ? 1 : 0);
  }
}

/// Collective.
PlannedSets plan_sets(const Share& share, const Route& collect, size_t size, bool connected) {
  const Lists<int64_t> around = lists_with_ghosts(collect.halo, neighbour_ids(share));
  const Array<GlobalId> all_ids = collect.halo.with_ghosts(share.owned_ids());
  PlannedSets sets;
  for (size_t index = 0; index < collect.targets(); ++index) {
    const std::span<const uint32_t> sources = collect.sources[index];
    std::vector<uint64_t> ids;
    for (const uint32_t source : sources) ids.push_back(all_ids[source]);
    SmallGraph graph(ids.size());
    for (uint32_t node = 0; node < graph.size(); ++node) {
      uint64_t last = ids[node];
      for (const uint64_t id : around[sources[node]]) {
        const auto found = std::ranges::lower_bound(ids, id);
        if (id <= last || found == ids.end() || *found != id) continue;
        graph.link(node, found - ids.begin());
        last = id;
      }
    }
    add_sets(sets, graph, sources, ids, size, connected);
  }
  return sets;
}

/// Collective: as `opposite`, for a route whose source rows may have any number of links.
Route reversed_route(const Communicator& comm, const Route& forward) {
  const Lists<uint32_t>& readers = forward.reverse().targets;
  const Array<RemoteRow> homes = homes_of(comm, forward.source_rows, forward.halo);
  Shuffle shuffle(comm, homes.size(), [&](size_t row) { return homes[row].rank; });
  const auto rows = shuffle.send([&](size_t row) { return RemoteRow{comm.rank(), homes[row].row}; });
  const auto lists = shuffle.send_lists<uint32_t>([&](size_t row) { return readers[row]; });
  const Lists<RemoteRow> sources = group_items<RemoteRow>(forward.source_rows, [&](auto emit) {
    for (size_t i = 0; i < rows.size(); ++i) {
      for (const uint32_t reader : lists[i]) emit(rows[i].row, RemoteRow{rows[i].rank, reader});
    }
  });
  return route_from(comm, sources, forward.targets());
}

}  // namespace

/// What is planned on each scene. All members are collective the first time.
struct NodeSets::Plans {
  std::string name;
  size_t size;
  bool connected;
  Channel* collect;

  const PlannedSets& sets(Scene& scene) const {
    const Route& to_graphs = collect->bind(scene);
    return scene.planned(name + "/planned",
                         [&] { return plan_sets(scene.share, to_graphs, size, connected); });
  }

  Route from_members(Scene& scene) const {
    const Route& to_graphs = collect->bind(scene);
    return {sets(scene).members, to_graphs.source_rows, to_graphs.halo};
  }

  /// Of the sets, or with `neighbours` of their links.
  double estimate(Scene& scene, bool neighbours) const {
    const Share& share = scene.share;
    collect->bind(scene);
    double total = 0;
    for (size_t node = 0; connected && node < share.owned; ++node) {
      const auto degree = static_cast<double>(share.ports.degree(node));
      total += binomial(degree, 2) * (neighbours ? 3 * degree : 1);
    }
    const double mean_degree =
        2 * static_cast<double>(share.facts.links) / static_cast<double>(share.facts.nodes);
    for (size_t graph = 0; !connected && graph < collect->route->targets(); ++graph) {
      total +=
          binomial(static_cast<double>(collect->route->sources[graph].size()), static_cast<int64_t>(size)) *
          (neighbours ? static_cast<double>(size) * mean_degree : 1);
    }
    return total;
  }
  Estimate member_estimate(const Domain* domain) const {
    return
        [domain, each = static_cast<double>(size)](Scene& scene) { return each * domain->estimate(scene); };
  }
};

NodeSets::NodeSets(const Learner& node, Kind kind)
    : plans_(std::make_shared<Plans>(
          Plans{std::array{"sets of two nodes", "sets of three nodes", "connected sets of three nodes"}.at(
                    static_cast<size_t>(kind)),
                kind == Kind::pairs ? 2U : 3U, kind == Kind::connected_triples,
                channel_to_graphs(node.trace(), node.nodes(), node.nodes())})),
      node_(node),
      sets_(planned_domain(
          node.trace(), plans_->name, [plans = plans_](Scene& scene) { return plans->sets(scene).rows; },
          [plans = plans_](Scene& scene) { return plans->estimate(scene, false); })) {
  node.trace().count_set_up("edges of graphs", [](Scene& /*scene*/) { return Ledger{.collectives = 1}; });
}

PortValue NodeSets::broadcast(NodeValue message) const {
  const auto make = [plans = plans_](Scene& scene) {
    const Lists<uint32_t>& neighbours = plans->sets(scene).neighbours;
    return Route(neighbours, neighbours.size());
  };
  Channel* const channel =
      planned_channel(node_.trace(), plans_->name + "/neighbours", sets_, sets_, Channel::Cost::collective,
                      make, [plans = plans_](Scene& scene) { return plans->estimate(scene, true); });
  channel->symmetric = true;
  return PortValue(send(channel, message.operation()));
}

NodeValue NodeSets::type() const {
  return NodeValue(ops::input(node_.trace(), sets_, type_count(plans_->size),
                              [plans = plans_](Scene& scene) { return plans->sets(scene).types.data(); }));
}

PortValue NodeSets::from_members(NodeValue value) const {
  const auto make = [plans = plans_](Scene& scene) { return plans->from_members(scene); };
  return PortValue(send(planned_channel(node_.trace(), plans_->name + "/from members", node_.nodes(), sets_,
                                        Channel::Cost::collective, make, plans_->member_estimate(sets_)),
                        value.operation()));
}

PortValue NodeSets::at_members(NodeValue value) const {
  const auto make = [plans = plans_](Scene& scene) {
    return reversed_route(scene.share.comm, plans->from_members(scene));
  };
  return PortValue(send(planned_channel(node_.trace(), plans_->name + "/to members", sets_, node_.nodes(),
                                        Channel::Cost::collective, make, plans_->member_estimate(sets_)),
                        value.operation()));
}

}  // namespace lockstep
