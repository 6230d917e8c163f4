// The test behind the 1-2-3 GNN (Morris et al. 2019): 1-WL on the sets of k nodes. A set starts from its
// isomorphism type, and its neighbours differ from it in one member. Locally, the two nodes exchanged must be
// adjacent.
#include <numeric>

#include "models/isomorphism/canonical_form.hpp"
#include "models/isomorphism/graph_test.hpp"
#include "partitions/graph/id_index.hpp"
#include "partitions/support/subsets.hpp"

namespace lockstep {
namespace {

constexpr int64_t most_members = 8;

/// A hash of the graph as it is numbered.
Colour spelling_of(const ColouredGraph& graph) {
  Colour spelling = 0;
  for (uint32_t node = 0; node < graph.size(); ++node) {
    spelling = hash_of(spelling, graph.colours[node]);
    graph.for_each_arc(node,
                       [&](uint32_t other, Colour label) { spelling = hash_of(spelling, other, label); });
  }
  return spelling;
}

ColouredGraph graph_of_sets(const ColouredGraph& graph, size_t k, bool local) {
  const Subsets subsets(graph.size(), k);
  checked_cast<uint32_t>(subsets.count(k), "the number of sets");
  std::vector<uint32_t> everyone(graph.size());
  std::iota(everyone.begin(), everyone.end(), 0);
  std::vector<uint32_t> set(k);
  std::vector<uint32_t> other;
  ColouredGraph sets;
  ColouredGraph induced;
  Canoniser canoniser;
  IntegerMap<Colour> types;  // by spelling, of which most sets share a few
  for (uint64_t number = 0; number < subsets.count(k); ++number) {
    subsets.find(number, set);
    induced.clear();
    for (size_t leaving = 0; leaving < k; ++leaving) {
      graph.for_each_arc(set[leaving], [&](uint32_t node, Colour label) {
        const auto member = std::ranges::find(set, node);
        if (member != set.end()) induced.add_arc(member - set.begin(), label);
      });
      induced.add_node(graph.colours[set[leaving]]);
      for (const uint32_t joining : local ? graph.neighbours(set[leaving]) : everyone) {
        if (std::ranges::count(set, joining) > 0) continue;
        other = set;
        other[leaving] = joining;
        std::ranges::sort(other);
        sets.add_arc(static_cast<uint32_t>(subsets.number_of(other)));
      }
    }
    const auto [type, is_new] = types.try_emplace(static_cast<int64_t>(spelling_of(induced)));
    if (is_new) type.value() = canoniser.type_of(induced);
    sets.add_node(type->second);
  }
  return sets;
}

Colouring sets(const Settings& parameters, Depth depth) {
  const int64_t k = parameters.integer("k", 1, most_members);
  const bool local = parameters.flag("local");
  return {.effort =
              [=](const ColouredGraph& graph) {
                const double choices = local ? graph.volume() / std::max(1U, graph.size()) : graph.size();
                const double volume = binomial(graph.size(), k) * static_cast<double>(k) * choices;
                return refinement_effort(volume, depth);
              },
          .colours =
              [=](const ColouredGraph& graph, const Team& /*team*/) {
                ColouredGraph all = graph_of_sets(graph, std::min<size_t>(k, graph.size()), local);
                Refiner().refine(all, all.colours, depth);
                return std::move(all.colours);
              },
          .colours_nodes = false,
          .uses_team = false};
}

const Register<GraphTest> node_sets_graph_test({"sets",
                                                "1-WL on the sets of k nodes, as in the 1-2-3 GNN",
                                                {"k", "local"},
                                                sets,
                                                {{"k", "3"}, {"local", "yes"}}});

}  // namespace
}  // namespace lockstep
