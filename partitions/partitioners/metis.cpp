#include <metis.h>

#include <cmath>
#include <csignal>

#include "partitions/partitioners/multilevel.hpp"
#include "partitions/support/errors.hpp"

namespace lockstep {
namespace {

/// Scaled down where their sum would overflow METIS's integers.
Array<idx_t> gather_weights(const Communicator& comm, const Array<int64_t>& weights) {
  const int64_t total = comm.sum(std::accumulate(weights.begin(), weights.end(), int64_t{0}));
  const int64_t divisor = total / (std::numeric_limits<idx_t>::max() / 4) + 1;
  Array<idx_t> scaled;
  for (const int64_t weight : weights)
    scaled.push_back(static_cast<idx_t>(std::max<int64_t>(1, weight / divisor)));
  return comm.gather(scaled);
}

/// Less is better.
struct Score {
  int64_t overweight = std::numeric_limits<int64_t>::max();
  int64_t halo = 0;
  auto operator<=>(const Score&) const = default;
};

struct MetisGraph {
  Array<idx_t> offsets;
  Array<idx_t> neighbours;
  Array<idx_t> node_weights;
  Array<idx_t> edge_weights;
  Array<idx_t> node_counts;

  explicit MetisGraph(const Level& level) {
    const Share& share = level.share;
    checked_cast<idx_t>(std::max(2 * share.facts.links, share.facts.nodes),
                        "the graph, for this build of METIS,");
    // Arcs in both directions are two ports, and METIS wants one edge.
    neighbours.reserve(share.ports.neighbours.size());
    Array<int64_t> weights = level.edge_weights;
    offsets.assign(share.comm.is_root() ? 1 : 0, 0);
    for (size_t node = 0; node < share.owned; ++node) {
      const size_t before = neighbours.size();
      for (const LocalId neighbour : share.ports.of(node)) {
        const auto id = static_cast<idx_t>(share.ids[neighbour]);
        const bool repeated = neighbours.size() > before && neighbours.back() == id;
        if (!repeated) neighbours.push_back(id);
        if (share.facts.directed && repeated) ++weights.back();
        if (share.facts.directed && !repeated) weights.push_back(1);
      }
      offsets.push_back(static_cast<idx_t>(neighbours.size() - before));
    }
    offsets = share.comm.gather(offsets);
    std::partial_sum(offsets.begin(), offsets.end(), offsets.begin());
    neighbours = share.comm.gather(neighbours);
    node_weights = gather_weights(share.comm, level.node_weights);
    edge_weights = gather_weights(share.comm, weights);
    node_counts = gather_weights(share.comm, level.node_counts);
  }

  /// Cuts of equal weight can differ by a third in halo, so that is estimated: a cluster's edges to a part
  /// are taken to start at different nodes, as far as it has so many.
  Score score(const Array<int>& part_of, int parts) const {
    std::vector<int64_t> loads(parts, 0);
    int64_t halo = 0;
    Tally tally(parts);
    for (size_t node = 0; node < part_of.size(); ++node) {
      loads[part_of[node]] += node_weights[node];
      for (idx_t port = offsets[node]; port < offsets[node + 1]; ++port) {
        const int part = part_of[neighbours[port]];
        if (part != part_of[node]) tally.add(part, edge_weights.empty() ? 1 : edge_weights[port]);
      }
      tally.drain([&](uint32_t /*part*/, int64_t edges) {
        halo += std::min<int64_t>(edges, node_counts.empty() ? 1 : node_counts[node]);
      });
    }
    const int64_t limit = part_limit(std::reduce(loads.begin(), loads.end()), parts);
    return {std::max<int64_t>(0, std::ranges::max(loads) - limit), halo};
  }

  Array<int> partition(idx_t parts, double imbalance, uint64_t seed) {
    auto nodes = static_cast<idx_t>(node_weights.size());
    Array<idx_t> part_of(nodes);
    // With no more nodes than parts, METIS puts all in one part and may write to standard output.
    if (nodes <= parts) {
      std::iota(part_of.begin(), part_of.end(), 0);
      return {part_of.begin(), part_of.end()};
    }
    // So it may when a node outweighs a part, which cannot be balanced anyway.
    for (bool capped = true; capped;) {
      const auto mean =
          static_cast<idx_t>(std::accumulate(node_weights.begin(), node_weights.end(), int64_t{0}) / parts);
      capped = *std::ranges::max_element(node_weights) > mean;
      for (idx_t& weight : node_weights) weight = std::min(weight, mean);
    }
    std::array<idx_t, METIS_NOPTIONS> options{};
    METIS_SetDefaultOptions(options.data());
    // METIS draws from rand(), to which the seeds 0 and 1 are the same.
    constexpr uint64_t seeds = std::numeric_limits<int32_t>::max();
    options[METIS_OPTION_SEED] = static_cast<idx_t>(seed == 1 ? seeds : seed % seeds);
    options[METIS_OPTION_UFACTOR] = static_cast<idx_t>(std::lround(1000 * imbalance));
    idx_t constraints = 1;
    idx_t cut = 0;
    // METIS catches SIGTERM, and puts an earlier handler back for one use only.
    struct sigaction on_termination{};
    sigaction(SIGTERM, nullptr, &on_termination);
    const int status =
        METIS_PartGraphKway(&nodes, &constraints, offsets.data(), neighbours.data(), node_weights.data(),
                            nullptr, edge_weights.empty() ? nullptr : edge_weights.data(), &parts, nullptr,
                            nullptr, options.data(), &cut, part_of.data());
    sigaction(SIGTERM, &on_termination, nullptr);
    if (status != METIS_OK) throw RunError("METIS failed or was interrupted (status {})", status);
    return {part_of.begin(), part_of.end()};
  }
};

}  // namespace

Array<int> run_metis(const Level& level, int parts, double imbalance, uint64_t seed, int tries) {
  const Communicator& comm = level.share.comm;
  MetisGraph graph(level);
  // Ranks that would only wait take some of the tries.
  const int trying = std::min(tries, comm.size());
  for (Array<idx_t>* const array :
       {&graph.offsets, &graph.neighbours, &graph.node_weights, &graph.edge_weights, &graph.node_counts}) {
    if (trying > 1) comm.broadcast(*array);
  }
  Array<int> part_of;
  Score best;
  comm.together([&] {
    for (int attempt = comm.rank(); attempt < tries; attempt += comm.size()) {
      Array<int> found = graph.partition(parts, imbalance, seed + attempt);
      const Score score = tries > 1 ? graph.score(found, parts) : Score{0, 0};
      if (score < best) std::tie(best, part_of) = std::pair(score, std::move(found));
    }
  });
  const std::vector<Score> scores = comm.all_gather(best);
  if (std::ranges::min_element(scores) - scores.begin() != comm.rank()) part_of.clear();
  return Table<int>::of_parts(comm, 1, std::move(part_of)).recut(comm, level.nodes).values;
}

}  // namespace lockstep
