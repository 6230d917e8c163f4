#include "partitions/partitioners/partitioner.hpp"

#include <filesystem>

#include "partitions/graph/id_index.hpp"
#include "partitions/partitioners/multilevel.hpp"
#include "partitions/partitioners/partition_file.hpp"
#include "partitions/support/errors.hpp"
#include "partitions/support/random.hpp"
#include "partitions/support/text.hpp"

namespace lockstep {
namespace {

const std::vector<std::string> methods = {"metis", "metis-direct", "block", "hash"};

int64_t size_of(const Level& level) { return level.share.facts.nodes + 2 * level.share.facts.links; }

int64_t node_cost(const Graph& graph, const PartitionOptions& options) {
  if (options.node_cost >= 0) return options.node_cost;
  return std::max<int64_t>(1, 2 * graph.facts.links / std::max<int64_t>(1, graph.facts.nodes));
}

/// `share` is the graph's, in place.
Level finest_level(const Graph& graph, Share share, const PartitionOptions& options) {
  Level level{graph.nodes, std::move(share), Array<int64_t>(graph.nodes.count()), {}};
  const int64_t cost = node_cost(graph, options);
  for (size_t row = 0; row < graph.nodes.count(); ++row)
    level.node_weights[row] =
        std::max<int64_t>(1, static_cast<int64_t>(level.share.ports.degree(row)) + cost);
  return level;
}

/// The more tries, the smaller the level: on heavy clusters one in two leaves far more halo than it must.
Array<int> partition_coarsest(const Level& level, int parts, uint64_t seed) {
  // Refinement needs some room to move nodes in, so METIS gets only a part of the allowance.
  constexpr double coarse_imbalance = allowed_imbalance * 2 / 3;
  const auto tries = static_cast<int>(std::clamp<int64_t>(4 * direct_size / size_of(level), 1, 8));
  return run_metis(level, parts, coarse_imbalance, seed, tries);
}

Array<int> coarsen_and_partition(const Level& level, int parts, uint64_t seed) {
  constexpr int64_t clusters_per_part = 60;
  const int64_t nodes = level.share.facts.nodes;
  if (size_of(level) <= direct_size / 4 || nodes <= 2 * clusters_per_part * parts)
    return partition_coarsest(level, parts, seed);
  Array<int> part_of(level.share.owned);
  {
    const int64_t weight_limit = level.total_weight() / (clusters_per_part * parts);
    const auto [coarse, coarse_ids, slots] = contract(level, find_clusters(level, weight_limit, seed));
    const bool stalled = 10 * coarse.share.facts.nodes > 9 * nodes;
    const Table<int> coarse_parts{
        coarse.nodes, 1,
        (stalled ? partition_coarsest : coarsen_and_partition)(coarse, parts, mix(seed + 1))};
    const Array<int> part_of_slot = coarse_parts.fetch(level.share.comm, coarse_ids);
    for (size_t node = 0; node < part_of.size(); ++node) part_of[node] = part_of_slot[slots[node]];
  }
  refine(level, parts, part_of);
  return part_of;
}

/// On a random graph this leaves a few percent more halo than coarsening does, in a tenth of the time.
Array<int> scatter_and_refine(const Level& level, int parts, uint64_t seed) {
  Array<int> part_of;
  for (const GlobalId id : level.share.owned_ids())
    part_of.push_back(static_cast<int>(hash_of(seed, id) % parts));
  refine(level, parts, part_of);
  return part_of;
}

template <class PartOf>
Array<int> by_rule(const Graph& graph, const PartOf& part_of) {
  Array<int> parts(graph.nodes.count());
  for (size_t row = 0; row < parts.size(); ++row) parts[row] = static_cast<int>(part_of(row));
  return parts;
}

/// Collective: the parts, unless it takes METIS to find them.
std::optional<Array<int>> given_parts(const Graph& graph, int parts, const PartitionOptions& options) {
  const std::string& method = options.method;
  if (!is_partition_method(method)) {
    std::error_code unreadable;
    if (graph.comm.any(std::filesystem::exists(method, unreadable)))
      return read_partition(graph, parts, method);
    throw InputError("the partitioner {} is neither a file nor a method; {}", in_quotes(method),
                     suggest(method, methods));
  }
  if (parts == 1 || method == "block") {
    // The inverse of Ranges::even, so that with one part per rank nothing moves.
    return by_rule(graph, [&](size_t row) {
      return parts == 1 ? 0 : (static_cast<__int128_t>(graph.id(row) + 1) * parts - 1) / graph.facts.nodes;
    });
  }
  if (method == "hash")
    return by_rule(graph, [&](size_t row) { return hash_of(options.seed, graph.id(row)) % parts; });
  if (method == "metis" && graph.graph_count >= parts) {
    return by_rule(graph, [&](size_t row) { return graph.graph_of.values[row] % parts; });
  }
  return std::nullopt;
}

Array<int> parts_by_metis(const Level& level, int parts, const PartitionOptions& options) {
  if (options.method == "metis-direct" || size_of(level) <= direct_size) {
    return run_metis(level, parts, allowed_imbalance, options.seed);
  }
  if (is_expander(level.share, options.seed)) return scatter_and_refine(level, parts, options.seed);
  return coarsen_and_partition(level, parts, options.seed);
}

}  // namespace

bool is_partition_method(const std::string& name) { return std::ranges::contains(methods, name); }

Array<int> partition(const Graph& graph, int parts, const PartitionOptions& options) {
  if (auto given = given_parts(graph, parts, options)) return std::move(*given);
  return parts_by_metis(finest_level(graph, share_in_place(graph), options), parts, options);
}

Share partition_and_distribute(Graph& graph, const PartitionOptions& options) {
  const int parts = graph.comm.size();
  if (parts == 1 && is_partition_method(options.method)) return distribute_in_place(graph);
  std::optional<Array<int>> ranks = given_parts(graph, parts, options);
  if (!ranks) {
    Level level = finest_level(graph, lend_share(graph), options);
    ranks = parts_by_metis(level, parts, options);
    release(level.node_weights);
    take_back(graph, std::move(level.share));
  }
  return distribute(graph, *ranks);
}

PartitionQuality measure_partition(const Graph& graph, int parts, const Array<int>& part_of,
                                   const PartitionOptions& options) {
  const Communicator& comm = graph.comm;
  const Level level = finest_level(graph, share_in_place(graph), options);
  const Array<int> all_parts = level.share.halo.with_ghosts<int>(part_of);
  std::vector<int64_t> weights(parts, 0);
  std::vector<int64_t> nodes(parts, 0);
  std::vector<int64_t> ports(parts, 0);
  IntegerMap<bool> touching;
  PartitionQuality quality;
  Tally tally(parts);
  for (size_t node = 0; node < part_of.size(); ++node) {
    const int own = part_of[node];
    weights[own] += level.node_weights[node];
    nodes[own] += 1;
    ports[own] += static_cast<int64_t>(graph.ports.degree(node));
    tally.add_edges(level, node, all_parts);
    tally.drain([&](uint32_t part, int64_t edges) {
      if (static_cast<int>(part) == own) return;
      quality.edge_cut += edges;
      ++quality.halo_nodes;
      touching[int64_t{own} * parts + part] = true;
    });
  }
  quality.edge_cut = comm.sum(quality.edge_cut) / 2;
  quality.halo_nodes = comm.sum(quality.halo_nodes);

  Array<int64_t> pairs;
  for (const auto& entry : touching) pairs.push_back(entry.first);
  const DistinctKeys<int64_t> distinct = distinct_keys(comm, std::move(pairs));
  std::vector<int64_t> neighbours(parts, 0);
  for (int64_t i = distinct.ranges().begin(); i < distinct.ranges().end(); ++i)
    ++neighbours[distinct.at(i) / parts];
  comm.reduce(Reduction::sum, neighbours);
  quality.max_neighbour_parts = *std::ranges::max_element(neighbours);

  const auto largest_over_mean = [&](std::vector<int64_t>& loads) {
    comm.reduce(Reduction::sum, loads);
    const double total = std::accumulate(loads.begin(), loads.end(), 0.0);
    return total == 0 ? 1 : static_cast<double>(*std::ranges::max_element(loads)) * parts / total;
  };
  quality.imbalance = largest_over_mean(weights);
  quality.node_imbalance = largest_over_mean(nodes);
  quality.edge_imbalance = largest_over_mean(ports);
  return quality;
}

}  // namespace lockstep
