// Stochastic discrete Ricci flow (Topping, Di Giovanni, Chamberlain, Dong and Bronstein 2022). A step adds an
// edge beside the least curved one, drawn by how much it raises that curvature, and may then delete the most
// curved. Every node knows its neighbours' lists, and works out its edges anew when one of them changes.
// Finding an extreme edge is a collective.
#include <set>

#include "models/structure/curvature.hpp"
#include "models/structure/rewirers/changing_graph.hpp"
#include "models/structure/rewiring.hpp"
#include "runtime/rounds/run.hpp"

namespace lockstep {
namespace {

using Pair = std::array<GlobalId, 2>;

/// The least of one edge per node.
class Podium {
 public:
  explicit Podium(size_t nodes) : entries_(nodes) {}

  void enter(size_t row, const EdgeCurvature& edge) {
    if (edge == entries_[row]) return;
    order_.erase(std::exchange(entries_[row], edge));
    if (edge.first != no_node) order_.insert(edge);
  }
  /// Collective.
  EdgeCurvature least(const Communicator& comm) const {
    return std::ranges::min(comm.all_gather(order_.empty() ? EdgeCurvature{} : *order_.begin()));
  }

 private:
  std::vector<EdgeCurvature> entries_;
  std::set<EdgeCurvature> order_;
};

/// The non-edges that would put an edge on a new triangle or 4-cycle, or run beside it to no effect.
class Supports {
 public:
  Supports(const ChangingGraph& graph, const Pair& edge)
      : graph_(graph),
        edge_(edge),
        port_(std::ranges::lower_bound(graph(edge[0]), edge[1]) - graph(edge[0]).begin()) {
    around_.centre_on(edge[0], graph);
    now_ = around_.shape(port_);
    for (const size_t side : {0, 1}) {
      for (const GlobalId node : graph(edge[side]))
        cycles_[side].push_back(contains(graph(edge[1 - side]), node) ? on_triangle
                                                                      : around_.cycles_through(node));
    }
  }

  /// One of them, with a chance in proportion to exp(tau * gain), or `no_node`.
  Pair draw(double tau, Coins& coins) {
    double best = -HUGE_VAL;
    for_each([&](const Pair& /*ends*/, double curvature) { best = std::max(best, curvature); });
    // Most gain as much as the one before.
    auto weight_of = [&, last = best, weight = 1.0](double curvature) mutable {
      if (std::exchange(last, curvature) != curvature) weight = std::exp(tau * (curvature - best));
      return weight;
    };
    double left = 0;
    for_each([&](const Pair& /*ends*/, double curvature) { left += weight_of(curvature); });
    left *= coins.real();
    Pair chosen{no_node, no_node};
    for_each([&](const Pair& ends, double curvature) {
      if (left >= 0) chosen = ends;
      left -= weight_of(curvature);
    });
    return chosen;
  }

 private:
  static constexpr int64_t on_triangle = -1;

  /// Calls `visit(ends, curvature that the edge would then have)` for each.
  template <class Visit>
  void for_each(const Visit& visit) {
    const std::array lists{graph_(edge_[0]), graph_(edge_[1])};
    for (const size_t side : {0, 1}) {
      for (size_t place = 0; place < lists[side].size(); ++place) {
        if (lists[side][place] == edge_[1 - side] || cycles_[side][place] == on_triangle) continue;
        visit(Pair{lists[side][place], edge_[1 - side]}, with_triangle(side, place));
      }
    }
    for (size_t near = 0; near < lists[0].size(); ++near) {
      if (lists[0][near] == edge_[1]) continue;
      const Neighbours taken = graph_(lists[0][near]);
      for (size_t far = 0; far < lists[1].size(); ++far) {
        const Pair ends{lists[0][near], lists[1][far]};
        const std::array cycles{cycles_[0][near], cycles_[1][far]};
        const bool listed_twice = cycles[0] == on_triangle && cycles[1] == on_triangle;
        if (ends[1] == edge_[0] || (listed_twice && ends[0] >= ends[1]) || contains(taken, ends[1])) continue;
        visit(ends, with_cycle(now_, cycles));
      }
    }
  }

  double with_triangle(size_t side, size_t place) {
    EdgeShape shape = cycles_[side][place] == 0 ? now_ : around_.shape(port_, graph_(edge_[side])[place]);
    ++shape.triangles;
    ++shape.degrees[1 - side];
    return shape.curvature();
  }

  static double with_cycle(EdgeShape shape, const std::array<int64_t, 2>& cycles) {
    if (cycles[0] != on_triangle && cycles[1] != on_triangle) {
      shape.corners += std::ranges::count(cycles, 0);
      shape.busiest = std::max({shape.busiest, cycles[0] + 1, cycles[1] + 1});
    }
    return shape.curvature();
  }

  const ChangingGraph& graph_;
  Pair edge_;
  size_t port_;  // at its first end
  Surroundings around_;
  EdgeShape now_;
  std::array<std::vector<int64_t>, 2> cycles_;  // through each neighbour of the two ends
};

class Sdrf : public Rewirer {
 public:
  explicit Sdrf(const RewiringJob& job)
      : input_(job.graph),
        plan_(job.plan),
        graph_(input_),
        least_curved_(input_.nodes.count()),
        most_curved_(plan_.remove_above ? input_.nodes.count() : 0) {
    if (!curvatures_are_affordable(share_in_place(input_))) refuse("its hubs share too many neighbours");
    RoundOfLists ids(input_.facts.nodes);
    RoundOfLists lists(input_.facts.nodes);
    for (size_t row = 0; row < input_.nodes.count(); ++row) {
      ids.send(1, input_.ports.degree(row));
      lists.send(input_.ports.degree(row), input_.ports.degree(row));
    }
    ledger_ = over_all_ranks(input_.comm, ids.ledger += lists.ledger);
    rescore(input_.ids());
  }

  Outcome step(Coins& coins) override {
    const bool added = add_support(coins);
    const bool removed = plan_.remove_above && remove_most_curved();
    return added || removed ? Outcome::changed : Outcome::finished;
  }

  Ports<GlobalId> ports() const override { return graph_.ports(); }
  Ledger ledger() const override { return ledger_; }

 private:
  [[noreturn]] static void refuse(std::string_view why) {
    throw InputError("sdrf would take too long on this graph: {}; try fosr or grlef", why);
  }

  bool add_support(Coins& coins) {
    constexpr double most_candidates = 1e8;
    ++ledger_.collectives;
    const EdgeCurvature least = least_curved_.least(input_.comm);
    if (least.first == no_node) return false;
    const Pair edge{least.first, least.second};
    graph_.borrow(edge);
    if (static_cast<double>(graph_(edge[0]).size()) * static_cast<double>(graph_(edge[1]).size()) >
        most_candidates)
      refuse("the least curved edge joins two large hubs");
    graph_.borrow(graph_(edge[0]));

    const auto [first, second] = Supports(graph_, edge).draw(plan_.temperature, coins);
    if (first == no_node) return false;
    // The choice reaches one new end in a round, and the other by way of the edge.
    ledger_ += RoundOfLists(input_.facts.nodes).send(2, 2).ledger;
    ledger_ += RoundOfLists(input_.facts.nodes).send(2).ledger;
    change({first, second});
    return true;
  }

  bool remove_most_curved() {
    ++ledger_.collectives;
    const EdgeCurvature negated = most_curved_.least(input_.comm);
    if (-negated.curvature <= *plan_.remove_above) return false;
    change({negated.first, negated.second});
    return true;
  }

  /// The two ends then broadcast their lists.
  void change(const Pair& edge) {
    graph_.toggle(edge[0], edge[1]);
    graph_.borrow(edge);
    RoundOfLists round(input_.facts.nodes);
    Array<GlobalId> told(edge.begin(), edge.end());
    for (const GlobalId end : edge) {
      round.send(graph_(end).size(), graph_(end).size());
      append(told, graph_(end));
    }
    ledger_ += round.ledger;
    std::erase_if(told, [&](GlobalId node) { return !input_.nodes.holds(node); });
    std::ranges::sort(told);
    told.erase(std::unique(told.begin(), told.end()), told.end());
    rescore(told);
  }

  /// Collective, each rank for nodes of its own.
  void rescore(const Array<GlobalId>& nodes) {
    Array<GlobalId> around;
    for (const GlobalId node : nodes) append(around, graph_(node));
    graph_.borrow(around);
    for (const GlobalId node : nodes) {
      EdgeCurvature least;
      EdgeCurvature least_negated;
      for_own_edges(node, graph_, [&](size_t port, double curvature) {
        least = std::min(least, {curvature, node, graph_(node)[port]});
        least_negated = std::min(least_negated, {-curvature, node, graph_(node)[port]});
      });
      least_curved_.enter(node - input_.nodes.begin(), least);
      if (plan_.remove_above) most_curved_.enter(node - input_.nodes.begin(), least_negated);
    }
  }

  const Graph& input_;
  const RewiringPlan& plan_;
  ChangingGraph graph_;
  Podium least_curved_;
  Podium most_curved_;  // with curvatures negated
  Ledger ledger_;
};

const Register<RewiringMethod> sdrf_rewiring_method(
    {"sdrf",
     "adds an edge beside the one of least balanced Forman curvature",
     start_rewirer<Sdrf>,
     {{"tau", "X", "sdrf: an edge's chance grows as exp(tau * gain in curvature) (1)"},
      {"remove-above", "X", "sdrf: also delete the most curved edge, if its curvature exceeds this"}}});

}  // namespace
}  // namespace lockstep
