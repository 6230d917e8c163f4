#include "models/structure/cheeger.hpp"

namespace lockstep {
namespace {

/// What moving some nodes below the threshold changes.
struct Move {
  int64_t edges = 0;
  int64_t mass = 0;
  int64_t nodes = 0;

  Move& operator+=(const Move& other) {
    return *this = {edges + other.edges, mass + other.mass, nodes + other.nodes};
  }
};

struct Threshold {
  double ratio = HUGE_VAL;
  int64_t place = 0;
  Move below;
};

/// Puts the nodes on one side or the other, in order.
class CutSearch {
 public:
  CutSearch(std::vector<uint64_t> neighbours, LaplacianKind kind, double known)
      : neighbours_(std::move(neighbours)), best_(known) {
    for (const uint64_t set : neighbours_) total_ += masses_.emplace_back(mass_of(std::popcount(set), kind));
  }

  std::optional<double> least() {
    extend(1, {1, 0}, {masses_[0], 0}, 0);
    return visits_left_ >= 0 ? std::optional(best_) : std::nullopt;
  }

 private:
  void extend(size_t node, std::array<uint64_t, 2> sides, std::array<double, 2> masses, int edges) {
    const double lighter_at_most = std::min(total_ / 2, total_ - std::max(masses[0], masses[1]));
    if (--visits_left_ < 0 || edges >= best_ * lighter_at_most) return;
    if (node == neighbours_.size()) {
      best_ = std::min(best_, edges / lighter_at_most);
      return;
    }
    const uint64_t bit = uint64_t{1} << node;
    extend(node + 1, {sides[0] | bit, sides[1]}, {masses[0] + masses_[node], masses[1]},
           edges + std::popcount(neighbours_[node] & sides[1]));
    extend(node + 1, {sides[0], sides[1] | bit}, {masses[0], masses[1] + masses_[node]},
           edges + std::popcount(neighbours_[node] & sides[0]));
  }

  std::vector<uint64_t> neighbours_;
  std::vector<double> masses_;
  double total_ = 0;
  double best_;
  int64_t visits_left_ = int64_t{1} << 24;
};

}  // namespace

// A sort gives each node its place, one round tells its neighbours, and a prefix sum gives every cut.
Cut sweep_cut(const Share& share, LaplacianKind kind, const Array<double>& values) {
  const Communicator& comm = share.comm;
  const DistinctKeys<double> order = distinct_keys(comm, values);
  const Array<int64_t> places = share.halo.with_ghosts<int64_t>(order.find(comm, values));
  Shuffle shuffle(comm, share.owned, [&](size_t node) { return order.ranges().owner(places[node]); });
  const auto arrived = shuffle.send([&](size_t node) {
    Move move{.mass = nearest_integer(mass_of(share.ports.degree(node), kind)), .nodes = 1};
    for (const LocalId other : share.ports.of(node))
      move.edges += std::clamp<int64_t>(places[other] - places[node], -1, 1);
    return std::pair(places[node], move);
  });
  std::vector<Move> moves(order.ranges().count());
  Move own;
  for (const auto& [place, move] : arrived) {
    moves[place - order.ranges().begin()] += move;
    own += move;
  }
  Move below;
  Move all;
  const std::vector<Move> by_rank = comm.all_gather(own);
  for (int rank = 0; rank < comm.size(); ++rank) {
    if (rank == comm.rank()) below = all;
    all += by_rank[rank];
  }
  Threshold best;
  for (int64_t place = order.ranges().begin(); place < order.ranges().end(); ++place) {
    below += moves[place - order.ranges().begin()];
    if (below.mass == all.mass) break;
    const double ratio =
        static_cast<double>(below.edges) / static_cast<double>(std::min(below.mass, all.mass - below.mass));
    if (ratio < best.ratio) best = {ratio, place, below};
  }
  best = std::ranges::min(comm.all_gather(best), {}, &Threshold::ratio);

  const bool fewer_below = 2 * best.below.nodes <= all.nodes;
  Cut cut{best.ratio, best.below.edges, fewer_below ? best.below.nodes : all.nodes - best.below.nodes};
  for (size_t node = 0; node < share.owned; ++node)
    cut.inside.push_back(cut.nodes > 0 && (places[node] <= best.place) == fewer_below ? 1 : 0);
  cut.ledger = Ledger::round_of(2 * share.facts.links, id_bits(share.facts.nodes));
  cut.ledger.collectives = 3;
  return cut;
}

CheegerBounds::CheegerBounds(const GraphFacts& graph, LaplacianKind kind, double gap)
    : lower(gap / 2),
      upper(std::sqrt(2 * gap *
                      (kind == LaplacianKind::normalised ? 1 : static_cast<double>(graph.max_degree)))) {}

std::optional<double> least_ratio(const Share& share, LaplacianKind kind, double known) {
  if (known == 0) return 0;
  if (share.facts.nodes < 2 || share.facts.nodes > 64) return std::nullopt;
  std::vector<uint64_t> neighbours(share.facts.nodes, 0);
  for (size_t node = 0; node < share.owned; ++node) {
    for (const LocalId other : share.ports.of(node))
      neighbours[share.ids[node]] |= uint64_t{1} << share.ids[other];
  }
  share.comm.reduce(Reduction::sum, neighbours);
  return CutSearch(std::move(neighbours), kind, known).least();
}

}  // namespace lockstep
