// Random local edge flips, and their greedy form (Banerjee, Karhadkar, Wang, Alon and Montufar 2022). On a
// hub edge (u, v), a neighbour i of u alone and a neighbour j of v alone change places. That keeps all
// degrees, simplicity and the components. Drawing a hub is a collective; the rest is rounds among its ends
// and their neighbours, whose outcome every rank works out from the lists that those rounds carry.
#include "models/structure/rewirers/changing_graph.hpp"
#include "models/structure/rewiring.hpp"

namespace lockstep {
namespace {

/// What a hub's chance is proportional to. With t triangles on it, its resistance is at most 2 / (2 + t).
enum class HubRule { uniform, triangle_bound, resistance };

class Flips : public Rewirer {
 public:
  Flips(const RewiringJob& job, HubRule rule)
      : job_(job),
        rule_(rule),
        graph_(job.graph),
        all_ports_(Ranges::of_counts(job.graph.comm, job.graph.ports.neighbours.size())) {}

  Outcome step(Coins& coins) override {
    if (all_ports_.total() == 0) return Outcome::finished;
    Pair hub = draw_edge(coins);
    while (!accepts(hub, coins)) hub = draw_edge(coins);
    const auto [u, v] = hub;
    const std::array<std::vector<GlobalId>, 2> sides{only_at(u, v), only_at(v, u)};
    if (sides[0].empty() || sides[1].empty()) return Outcome::unchanged;
    const auto [i, j] = rule_ == HubRule::uniform ? random_ends(u, sides, coins) : greedy_ends(hub, sides);
    if (i == no_node) return Outcome::unchanged;
    // u and v name their picks to each other, and then tell them.
    for (int round = 0; round < 2; ++round) ledger_ += new_round().send(1, 2).ledger;
    for (const Pair& edge : {Pair{i, u}, Pair{j, v}, Pair{i, v}, Pair{j, u}}) graph_.toggle(edge[0], edge[1]);
    share_.reset();
    return Outcome::changed;
  }

  Ports<GlobalId> ports() const override { return graph_.ports(); }
  Ledger ledger() const override { return ledger_; }
  bool converged() const override { return converged_; }

 private:
  using Pair = std::array<GlobalId, 2>;
  using Sides = std::array<std::vector<GlobalId>, 2>;

  RoundOfLists new_round() const { return RoundOfLists(job_.graph.facts.nodes); }

  /// A uniform port, whose ends then exchange their lists. Degrees never change, so neither do the offsets.
  Pair draw_edge(Coins& coins) {
    const auto port = static_cast<int64_t>(coins.below(all_ports_.total()));
    std::array<int64_t, 2> ends{no_node, no_node};
    if (all_ports_.holds(port)) {
      const Array<size_t>& offsets = job_.graph.ports.offsets;
      const auto place = static_cast<size_t>(port - all_ports_.begin());
      const size_t row = std::ranges::upper_bound(offsets, place) - offsets.begin() - 1;
      ends = {job_.graph.id(row), graph_(job_.graph.id(row))[place - offsets[row]]};
    }
    job_.graph.comm.reduce(Reduction::max, ends);
    ++ledger_.collectives;
    const Pair edge{global_id(ends[0]), global_id(ends[1])};
    graph_.return_borrowed();
    graph_.borrow(edge);
    ledger_ += new_round().send(graph_(edge[0]).size()).send(graph_(edge[1]).size()).ledger;
    return edge;
  }

  /// Rejection turns the uniform draw into the rule's, so no weight is ever stored, or stale.
  bool accepts(const Pair& edge, Coins& coins) {
    if (rule_ == HubRule::uniform) return true;
    constexpr double sharpness = 2.5;  // exp(5 / (2 + t))
    const double bound = 2 / static_cast<double>(2 + count_common(graph_(edge[0]), graph_(edge[1])));
    const double needed = coins.real();
    if (rule_ == HubRule::triangle_bound) return needed < std::exp(sharpness * (bound - 1));
    if (needed >= bound) return false;
    if (!share_) share_ = job_.placement.share_of(with_ports(job_.graph, ports()));
    const Solved resistance =
        resistance_within_component(*share_, edge[0], edge[1], job_.plan.solver(), needed);
    ledger_ += resistance.ledger;
    converged_ &= resistance.converged || resistance.value > needed;
    return resistance.value > needed;
  }

  std::vector<GlobalId> only_at(GlobalId node, GlobalId other) const {
    std::vector<GlobalId> side;
    std::ranges::set_difference(graph_(node), graph_(other), std::back_inserter(side));
    std::erase(side, other);
    return side;
  }

  /// i is any neighbour of u, and the step is lost if it cannot move.
  Pair random_ends(GlobalId u, const Sides& sides, Coins& coins) const {
    const GlobalId i = graph_(u)[coins.below(graph_(u).size())];
    return {contains(sides[0], i) ? i : no_node, sides[1][coins.below(sides[1].size())]};
  }

  /// On each side, the node whose move closes the fewest triangles beyond those that it opens.
  Pair greedy_ends(const Pair& hub, const Sides& sides) {
    RoundOfLists questions = new_round();
    RoundOfLists answers = new_round();
    Pair ends{no_node, no_node};
    for (const size_t side : {0, 1}) {
      graph_.borrow(sides[side]);
      int64_t least = INT64_MAX;
      for (const GlobalId node : sides[side]) {
        const Neighbours list = graph_(node);
        questions.send(1);
        answers.send(list.size());
        const int64_t gained =
            count_common(list, graph_(hub[1 - side])) - count_common(list, graph_(hub[side]));
        if (gained < least) std::tie(least, ends[side]) = std::pair(gained, node);
      }
    }
    (ledger_ += questions.ledger) += answers.ledger;
    return ends;
  }

  const RewiringJob& job_;
  HubRule rule_;
  ChangingGraph graph_;
  Ranges all_ports_;
  std::optional<Share> share_;  // of the graph as it is now, for resistances
  Ledger ledger_;
  bool converged_ = true;
};

using FlipEntry = Register<RewiringMethod>;
const FlipEntry random_flips({"rlef", "flips two edges at a random hub edge; keeps degrees and components",
                              start_rewirer<Flips, HubRule::uniform>});
const FlipEntry greedy_flips({"grlef", "flips that break triangles, at hubs that lie on few",
                              start_rewirer<Flips, HubRule::triangle_bound>});
const FlipEntry resistance_flips({"grlef-resistance", "the same, at hubs drawn by their effective resistance",
                                  start_rewirer<Flips, HubRule::resistance>});

}  // namespace
}  // namespace lockstep
