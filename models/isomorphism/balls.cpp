// Tests that colour a node by the subgraph induced on the nodes near it: N_k (Papp and Wattenhofer 2022), and
// Subgraph-1-WL with its starred form (Zhao et al. 2022).
#include <map>

#include "models/isomorphism/canonical_form.hpp"
#include "models/isomorphism/weisfeiler_lehman.hpp"

namespace lockstep {
namespace {

/// How a ball is turned into its root's colour.
enum class Inner { wl1, wl2_folklore, isomorphism };

struct Balls {
  uint32_t radius;
  Inner inner;
  bool marks_root;

  Balls(int64_t hops, Inner how, bool rooted = true)
      : radius(std::min<int64_t>(hops, BallFinder::outside)), inner(how), marks_root(rooted) {}

  /// Collective over the team.
  Colours colour(const ColouredGraph& graph, const Colours& colours, const Team& team) const {
    return team.add_up(graph.size(), graph.size(), [&] {
      return [&, finder = BallFinder(), ball = ColouredGraph(), refiner = Refiner(), canoniser = Canoniser()](
                 uint64_t root, Colours& result) mutable {
        cut_ball(graph, colours, static_cast<uint32_t>(root), radius, finder, ball);
        if (marks_root) ball.colours[0] = hash_of(ball.colours[0]);
        if (inner == Inner::isomorphism) {
          result[root] = canoniser.type_of(ball);
          return;
        }
        if (inner == Inner::wl1) refiner.refine(ball, ball.colours);
        if (inner == Inner::wl2_folklore) ball.colours = folklore_colours(ball);
        result[root] = hash_of(ball.colours[0], digest_of(ball.colours));
      };
    });
  }

  /// Of `passes` over all roots, judged from a sample of them.
  Effort effort(const ColouredGraph& graph, double passes) const {
    const uint32_t samples = std::min(graph.size(), 1 + std::min(graph.size() / 16, 31U));
    BallFinder finder;
    ColouredGraph ball;
    Effort total{0, refinement_effort(graph.volume(), {}).bytes};
    for (uint32_t sample = 0; sample < samples; ++sample) {
      cut_ball(graph, graph.colours, static_cast<uint32_t>(hash_of(sample) % graph.size()), radius, finder,
               ball);
      const Effort one =
          inner == Inner::wl2_folklore ? folklore_effort(ball.size()) : refinement_effort(ball.volume(), {});
      total.steps += one.steps * passes * graph.size() / samples;
      total.bytes = std::max(total.bytes, one.bytes);
    }
    return total;
  }
};

Lists<uint32_t> components_of(const ColouredGraph& graph) {
  Lists<uint32_t> components;
  std::vector<bool> seen(graph.size(), false);
  BallFinder finder;
  for (uint32_t root = 0; root < graph.size(); ++root) {
    if (seen[root]) continue;
    components.push_back(finder.find(graph, root));
    for (const uint32_t node : components[components.size() - 1]) seen[node] = true;
  }
  return components;
}

/// A component keeps the colours of its first round that splits nothing, hashed with the set of them. So a
/// node's colour does not depend on how long other components take.
Colours recolour_until_stable(const ColouredGraph& graph, const Balls& balls, const Team& team) {
  const Lists<uint32_t> components = components_of(graph);
  std::map<size_t, size_t> classes;  // of the components that still split
  for (size_t component = 0; component < components.size(); ++component) classes[component] = 0;
  Colours result(graph.size());
  for (Colours colours = graph.colours, distinct;; colours = balls.colour(graph, colours, team)) {
    for (auto open = classes.begin(); open != classes.end();) {
      distinct.clear();
      for (const uint32_t node : components[open->first]) distinct.push_back(colours[node]);
      std::ranges::sort(distinct);
      distinct.erase(std::unique(distinct.begin(), distinct.end()), distinct.end());
      const Colour all = digest_of(distinct);
      for (const uint32_t node : components[open->first]) result[node] = hash_of(colours[node], all);
      const bool split = std::exchange(open->second, distinct.size()) < distinct.size();
      open = split ? std::next(open) : classes.erase(open);
    }
    if (classes.empty()) return result;
  }
}

Colouring recolouring(Balls balls, Depth depth) {
  constexpr int64_t usual_rounds = 4;
  return {[=](const ColouredGraph& graph) {
            return balls.effort(graph, static_cast<double>(depth.value_or(usual_rounds)));
          },
          [=](const ColouredGraph& graph, const Team& team) {
            if (!depth) return recolour_until_stable(graph, balls, team);
            Colours colours = graph.colours;
            for (int64_t round = 0; round < *depth; ++round) colours = balls.colour(graph, colours, team);
            return colours;
          }};
}

Colouring subgraph_wl(const Settings& parameters, Depth depth) {
  return recolouring({parameters.integer("hops", 1), Inner::isomorphism}, depth);
}

Colouring subgraph_wl_star(const Settings& parameters, Depth depth) {
  return recolouring(
      {parameters.integer("hops", 1),
       static_cast<Inner>(parameters.index_of("inner", {"wl1", "wl2-folklore"})), parameters.flag("rooted")},
      depth);
}

Colouring ball(const Settings& parameters, Depth depth) {
  const Balls balls(parameters.integer("k", 0), Inner::isomorphism);
  return {[=](const ColouredGraph& graph) {
            Effort effort = balls.effort(graph, 1);
            effort.steps += refinement_effort(graph.volume(), depth).steps;
            return effort;
          },
          [=](const ColouredGraph& graph, const Team& team) {
            Colours colours = balls.colour(graph, graph.colours, team);
            Refiner().refine(graph, colours, depth);
            return colours;
          }};
}

const Register<GraphTest> ball_entry(
    {"ball", "1-WL from the isomorphism type of each node's k-hop ball", {"k"}, ball, {{"k", "1"}}});
const Register<GraphTest> subgraph_entry({"subgraph-wl",
                                          "each round's colour is the isomorphism type of the coloured ball",
                                          {"hops"},
                                          subgraph_wl,
                                          {{"hops", "1"}}});
const Register<GraphTest> star_entry({"subgraph-wl-star",
                                      "each round runs wl1 or wl2-folklore inside the ball, as in GNN-AK",
                                      {"hops", "inner", "rooted"},
                                      subgraph_wl_star,
                                      {{"hops", "1"}, {"inner", "wl1"}}});

}  // namespace
}  // namespace lockstep
