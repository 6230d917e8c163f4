#include "partitions/graph/id_index.hpp"
#include "partitions/partitioners/multilevel.hpp"

namespace lockstep {
namespace {

/// What ranks know of the clusters that have members on them, rank after rank and ascending for each.
struct Pieces {
  struct Head {
    int64_t id;
    int64_t weight;
    int64_t nodes;
    size_t links_end;  // among the links from the same rank to the same rank
  };
  struct Link {
    int64_t neighbour;
    int64_t weight;
    operator int64_t() const { return neighbour; }  // for an IdIndex
  };
  Lists<Head> heads;
  Lists<Link> links;
};

/// Where clusters hold few of the edges, as in the dense core of a social graph, the coarse graph would keep
/// nearly all the others. So of the edges between nodes of high degree one in `stride` stands for them all.
class EdgeSample {
 public:
  EdgeSample(const Level& level, const Array<uint32_t>& slots) : level_(level) {
    const Share& share = level.share;
    constexpr int64_t probe_step = 16;
    int64_t inside_minus_outside = 0;
    for (size_t node = 0; node < share.owned; ++node) {
      if (share.ids[node] % probe_step != 0) continue;  // by id, so that any rank count probes alike
      for (const LocalId other : share.ports.of(node))
        inside_minus_outside += slots[other] == slots[node] ? 2 : -1;
    }
    if (share.comm.sum(inside_minus_outside) >= 0) return;
    // A large sparse expander must lose edges too, or contracting it would take more memory than running on
    // it.
    const size_t kept_per_node = share.facts.links > (int64_t{1} << 25) ? 4 : 8;
    nodes_.resize(share.with_ghosts());
    for (size_t node = 0; node < share.owned; ++node) {
      nodes_[node] = {static_cast<uint32_t>(hash_of(share.ids[node]) >> 40),
                      static_cast<uint8_t>(std::bit_width(share.ports.degree(node) / (kept_per_node + 1)))};
    }
    share.halo.refresh(nodes_);
  }

  void add_edges(Tally& tally, size_t node, const Array<uint32_t>& slots) {
    if (nodes_.empty()) return tally.add_edges(level_, node, slots);
    const Ports<LocalId>& ports = level_.share.ports;
    const Node own = nodes_[node];
    // The edges are chosen first and without branching, so that the cache misses overlap.
    chosen_.resize(std::max(chosen_.size(), ports.degree(node)));
    size_t count = 0;
    for (size_t port = ports.offsets[node], end = ports.offsets[node + 1]; port < end; ++port) {
      const Node other = nodes_[ports.neighbours[port]];
      // An edge that already stands for many is that much likelier to stay.
      const auto weight = static_cast<uint64_t>(level_.edge_weight(port));
      const uint64_t stride = uint64_t{1} << std::min<uint32_t>(own.log_stride, other.log_stride);
      chosen_[count] = {ports.neighbours[port], static_cast<int64_t>(std::max(weight, stride))};
      count += (mix(own.hash + other.hash) & (stride - 1)) < weight ? 1 : 0;
    }
    for (const auto& [other, weight] : std::span(chosen_).first(count)) tally.add(slots[other], weight);
  }

 private:
  struct Node {
    uint32_t hash : 24;
    uint32_t log_stride : 8;
  };
  const Level& level_;
  Array<Node> nodes_;  // empty if all edges are kept
  Array<std::pair<LocalId, int64_t>> chosen_;
};

/// A list for each rank that owns some of the `coarse_nodes`.
Pieces local_pieces(const Level& level, const Ranges& coarse_nodes, const Array<int64_t>& coarse_ids,
                    const Array<uint32_t>& slots) {
  const Lists<uint32_t> members = group_items<uint32_t>(coarse_ids.size(), [&](auto emit) {
    for (uint32_t node = 0; node < level.share.owned; ++node) emit(slots[node], node);
  });
  EdgeSample sample(level, slots);
  Pieces pieces;
  pieces.heads.items.reserve(members.size());
  pieces.links.items.reserve(level.share.ports.neighbours.size());
  const auto close_lists_before = [&](size_t rank) {
    while (pieces.heads.size() < rank) {
      pieces.heads.close_list();
      pieces.links.close_list();
    }
  };
  Tally tally(members.size());
  for (uint32_t cluster = 0; cluster < members.size(); ++cluster) {
    if (members[cluster].empty()) continue;
    close_lists_before(coarse_nodes.owner(coarse_ids[cluster]));
    Pieces::Head head{.id = coarse_ids[cluster]};
    for (const uint32_t node : members[cluster]) {
      head.weight += level.node_weights[node];
      head.nodes += level.node_count(node);
      sample.add_edges(tally, node, slots);
    }
    tally.drain([&](uint32_t other, int64_t sum) {
      if (other != cluster) pieces.links.items.push_back({coarse_ids[other], sum});
    });
    head.links_end = pieces.links.items.size() - pieces.links.offsets.back();
    pieces.heads.items.push_back(head);
  }
  close_lists_before(level.share.comm.size());
  return pieces;
}

/// Fills in the ports of `graph`, and returns its weights.
Level join_pieces(Pieces pieces, Graph& graph) {
  struct Piece {
    uint32_t sender;
    uint32_t place;
  };
  const Lists<Piece> pieces_of = group_items<Piece>(graph.nodes.count(), [&](auto emit) {
    for (uint32_t sender = 0; sender < pieces.heads.size(); ++sender) {
      for (uint32_t place = 0; place < pieces.heads[sender].size(); ++place)
        emit(pieces.heads[sender][place].id - graph.nodes.begin(), {sender, place});
    }
  });
  std::vector<Drain> drains;
  drains.reserve(pieces.links.size());
  for (size_t sender = 0; sender < pieces.links.size(); ++sender)
    drains.emplace_back(pieces.links.items, pieces.links.offsets[sender]);
  const IdIndex index{std::span<const Pieces::Link>(pieces.links.items)};
  Tally tally(index.size());
  Level coarse{.nodes = graph.nodes,
               .node_weights = Array<int64_t>(graph.nodes.count(), 0),
               .node_counts = Array<int64_t>(graph.nodes.count(), 0)};
  graph.ports.offsets.reserve(graph.nodes.count() + 1);
  graph.ports.neighbours.reserve(pieces.links.items.size());
  coarse.edge_weights.reserve(pieces.links.items.size());
  for (size_t node = 0; node < pieces_of.size(); ++node) {
    for (const auto [sender, place] : pieces_of[node]) {
      const std::span heads = pieces.heads[sender];
      coarse.node_weights[node] += heads[place].weight;
      coarse.node_counts[node] += heads[place].nodes;
      for (size_t i = place == 0 ? 0 : heads[place - 1].links_end; i < heads[place].links_end; ++i) {
        const auto [neighbour, weight] = pieces.links[sender][i];
        tally.add(static_cast<uint32_t>(index.place(neighbour)), weight);
      }
      drains[sender].release_before(pieces.links.offsets[sender] + heads[place].links_end);
    }
    tally.drain([&](uint32_t other, int64_t sum) {
      graph.ports.neighbours.push_back(global_id(index.ids()[other]));
      coarse.edge_weights.push_back(sum);
    });
    graph.ports.offsets.push_back(graph.ports.neighbours.size());
  }
  return coarse;
}

}  // namespace

Contraction contract(const Level& level, Array<int64_t> clusters) {
  const Communicator& comm = level.share.comm;
  clusters.resize(level.share.with_ghosts());
  level.share.halo.refresh(clusters);
  Contraction result{.slots = Array<uint32_t>(clusters.size())};
  {
    const IdIndex index{std::span<const int64_t>(clusters)};
    for (size_t node = 0; node < clusters.size(); ++node)
      result.slots[node] = static_cast<uint32_t>(index.place(clusters[node]));
    release(clusters);
    result.coarse_ids = index.ids();
  }
  Graph graph{.comm = comm,
              .nodes = Ranges::even(comm, NodeNames::of_numbers(comm, result.coarse_ids).count())};
  Pieces pieces = local_pieces(level, graph.nodes, result.coarse_ids, result.slots);
  pieces.heads = all_to_all(comm, std::move(pieces.heads));
  pieces.links = all_to_all(comm, std::move(pieces.links));
  result.coarse = join_pieces(std::move(pieces), graph);
  graph.count_facts();
  result.coarse.share = lend_share(graph);
  return result;
}

}  // namespace lockstep
