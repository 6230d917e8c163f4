// First-order spectral rewiring (Karhadkar, Banerjee and Montufar 2023). Each node holds an entry x of an
// estimate of the second eigenvector. With y = x / sqrt(1 + degree), a step adds the non-edge of least
// y_u y_v, which to first order widens the gap most, and then takes one power step. A power step is a round;
// finding the pair is collectives, and the new link is created, not routed.
#include "models/structure/rewiring.hpp"

namespace lockstep {
namespace {

/// A node with a number. Ties go to the lower id.
struct Ranked {
  double value = HUGE_VAL;
  GlobalId id = no_node;

  bool operator<(const Ranked& other) const {
    return value < other.value || (value == other.value && id < other.id);
  }
};

class Fosr : public Rewirer {
 public:
  explicit Fosr(const RewiringJob& job)
      : graph_(job.graph),
        share_(job.placement.share_of(job.graph)),
        laplacian_(share_, LaplacianKind::normalised),
        estimate_(laplacian_.random(1, random_key(job.key, "fosr"))),
        spare_(laplacian_.zeros(1)),
        scores_(share_.owned),
        tried_(share_.owned, 0) {
    if (is_complete()) return;
    laplacian_.centre_and_normalise(estimate_, std::sqrt(share_.facts.nodes));
    for (int64_t step = 0; step < job.plan.power_steps; ++step) power_step();
  }

  Outcome step(Coins& /*coins*/) override {
    if (is_complete()) return Outcome::finished;
    const auto [first, second] = best_non_edge();
    laplacian_.link(first, second);
    // x stays as it is, and the Laplacian's vectors are x / sqrt(mass).
    for (size_t node = 0; node < share_.owned; ++node) {
      if (share_.ids[node] != first && share_.ids[node] != second) continue;
      estimate_.values[node] *=
          std::sqrt(std::max(1.0, laplacian_.degrees()[node] - 1) / laplacian_.masses()[node]);
    }
    laplacian_.centre_and_normalise(estimate_, 1);
    power_step();
    return Outcome::changed;
  }

  Ports<GlobalId> ports() const override {
    const std::span<const GlobalId> ends = laplacian_.created_ends();
    std::vector<std::pair<GlobalId, GlobalId>> added;
    for (size_t end = 0; end < ends.size(); ++end) {
      if (graph_.nodes.holds(ends[end])) added.emplace_back(ends[end], ends[end ^ 1]);
    }
    std::ranges::sort(added);
    Ports<GlobalId> ports;
    ports.neighbours.reserve(graph_.ports.neighbours.size() + added.size());
    auto next = added.begin();
    for (size_t row = 0; row < graph_.nodes.count(); ++row) {
      append(ports.neighbours, graph_.ports.of(row));
      const size_t kept = ports.neighbours.size();
      for (; next != added.end() && next->first == graph_.id(row); ++next)
        ports.neighbours.push_back(next->second);
      GlobalId* const all = ports.neighbours.data();
      std::inplace_merge(all + ports.offsets.back(), all + kept, all + ports.neighbours.size());
      ports.offsets.push_back(ports.neighbours.size());
    }
    return ports;
  }

  Ledger ledger() const override { return laplacian_.ledger; }

 private:
  bool is_complete() const {
    const auto nodes = static_cast<__int128_t>(share_.facts.nodes);
    return 2 * share_.facts.links + std::ssize(laplacian_.created_ends()) == nodes * (nodes - 1);
  }

  /// x + D^(-1/2) A D^(-1/2) x, which is (2 - L) x. An isolated node counts as its own neighbour, so that it
  /// stands out like any other component.
  void power_step() {
    laplacian_.apply(estimate_, spare_, {.product = -1, .input = 2});
    std::swap(estimate_, spare_);
    laplacian_.centre_and_normalise(estimate_, 2);
  }

  /// Tries the nodes from the extremes inward, each with its best partner, until no two of the others could
  /// do better. Nearly always the first one settles it.
  std::pair<GlobalId, GlobalId> best_non_edge() {
    const double* const degrees = laplacian_.degrees().data();
    const double* const masses = laplacian_.masses().data();
    parallel_for(share_.owned, [=, values = estimate_.row(0), scores = scores_.data()](size_t node) {
      scores[node] = values[node] * std::sqrt(masses[node] / (1 + degrees[node]));
    });
    std::ranges::fill(tried_, 0);
    Ranked best;
    GlobalId chosen = no_node;
    for (bool from_below = true;; from_below = !from_below) {
      const auto [low, high] = untried_extremes();
      const double bound = std::min({low.value * high.value, low.value * low.value, high.value * high.value});
      if (low.id == high.id || best.value <= bound) break;
      // Where all have one sign, the least products are those nearest to 0.
      const Ranked node = low.value > 0 || (high.value >= 0 && from_below) ? low : high;
      const Ranked partner = best_partner(node);
      if (partner.value < best.value) std::tie(best, chosen) = std::pair(partner, node.id);
      if (best.value <= bound) break;
    }
    return {chosen, best.id};
  }

  std::array<Ranked, 2> untried_extremes() {
    std::array<Ranked, 2> least;  // of the scores, and of their negatives
    for (size_t node = 0; node < share_.owned; ++node) {
      const double score = scores_[node];
      if ((score > least[0].value && -score > least[1].value) || tried_[node] != 0) continue;
      least[0] = std::min(least[0], Ranked{score, share_.ids[node]});
      least[1] = std::min(least[1], Ranked{-score, share_.ids[node]});
    }
    for (const auto& other : share_.comm.all_gather(least))
      least = {std::min(least[0], other[0]), std::min(least[1], other[1])};
    ++laplacian_.ledger.collectives;
    least[1].value = -least[1].value;
    return least;
  }

  /// The least product of `given` with a node that is not its neighbour, which each can tell by itself.
  Ranked best_partner(const Ranked& given) {
    const std::span<const GlobalId> ends = laplacian_.created_ends();
    std::vector<GlobalId> linked;
    for (size_t end = 0; end < ends.size(); ++end) {
      if (ends[end] == given.id) linked.push_back(ends[end ^ 1]);
    }
    std::ranges::sort(linked);
    const auto id_of = [&](LocalId neighbour) { return share_.ids[neighbour]; };
    Ranked best;
    for (size_t node = 0; node < share_.owned; ++node) {
      const Ranked offer{given.value * scores_[node], share_.ids[node]};
      if (offer.id == given.id) {
        tried_[node] = 1;
      } else if (offer < best && !std::ranges::binary_search(linked, offer.id) &&
                 !std::ranges::binary_search(share_.ports.of(node), given.id, {}, id_of)) {
        best = offer;
      }
    }
    ++laplacian_.ledger.collectives;
    const std::vector<Ranked> offers = share_.comm.all_gather(best);
    return *std::min_element(offers.begin(), offers.end());
  }

  const Graph& graph_;
  Share share_;
  Laplacian laplacian_;
  NodeVectors estimate_;
  NodeVectors spare_;
  Array<double> scores_;  // y
  Array<uint8_t> tried_;
};

const Register<RewiringMethod> fosr_rewiring_method(
    {"fosr",
     "adds the edge that widens the gap most, to first order",
     start_rewirer<Fosr>,
     {{"power-steps", "N", "fosr: steps of the power method before the first edge (5)"}}});

}  // namespace
}  // namespace lockstep
