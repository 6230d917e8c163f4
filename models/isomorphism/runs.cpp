// Tests that refine many slightly changed copies of a graph: dropouts (Papp et al. 2021), marks (Papp and
// Wattenhofer 2022) and bags of subgraphs (Bevilacqua et al. 2022).
#include "models/isomorphism/graph_test.hpp"
#include "partitions/support/subsets.hpp"

namespace lockstep {
namespace {

size_t largest_set(const ColouredGraph& graph, int64_t k) { return std::min<size_t>(k, graph.size()); }

/// A node's signature is the multiset, over all sets S of at most k nodes, of |S| and of its colour in the
/// run that changes S. It has no colour in a run that drops it.
Colours signatures(const ColouredGraph& graph, const Team& team, int64_t k, bool drops, Depth depth) {
  const Subsets subsets(graph.size(), largest_set(graph, k));
  Colours totals(graph.size(), 0);
  for (size_t size = 0; size <= largest_set(graph, k); ++size) {
    const Colours sums = team.add_up(subsets.count(size), graph.size(), [&] {
      return [&, refiner = Refiner(), colours = Colours(), set = std::vector<uint32_t>(size)](
                 uint64_t number, Colours& own) mutable {
        subsets.find(number, set);
        colours = graph.colours;
        for (const uint32_t node : set) colours[node] = drops ? removed : hash_of(colours[node]);
        refiner.refine(graph, colours, depth);
        std::ranges::transform(own, colours, own.begin(), std::plus<>());
      };
    });
    std::ranges::transform(totals, sums, totals.begin(), hash_of<Colour>);
  }
  return totals;
}

template <bool drops>
Colouring changed_sets(const Settings& parameters, Depth depth) {
  const int64_t k = parameters.integer("k", 0);
  return {
      [=](const ColouredGraph& graph) {
        double runs = 0;
        for (int64_t size = 0; size <= std::min<int64_t>(k, graph.size()) && runs < HUGE_VAL; ++size)
          runs += binomial(graph.size(), size);
        return refinement_effort(graph.volume(), depth, runs);
      },
      [=](const ColouredGraph& graph, const Team& team) { return signatures(graph, team, k, drops, depth); }};
}

void copy_without_edge(const ColouredGraph& graph, uint32_t u, uint32_t v, ColouredGraph& copy) {
  copy.clear();
  for (uint32_t node = 0; node < graph.size(); ++node) {
    graph.for_each_arc(node, [&](uint32_t other, Colour label) {
      if (std::minmax(node, other) != std::minmax(u, v)) copy.add_arc(other, label);
    });
    copy.add_node(graph.colours[node]);
  }
}

/// The multiset of the whole-graph colours of the graph and of all its copies that lack one node or one edge.
Colours bag_colours(const ColouredGraph& graph, const Team& team, bool deletes_edges, Depth depth) {
  const size_t copies = deletes_edges ? graph.arc_count() : graph.size();
  return team.add_up(copies + 1, 1, [&] {
    return [&, refiner = Refiner(), copy = ColouredGraph()](size_t item, Colours& sum) mutable {
      if (deletes_edges && item < copies) {
        const auto& starts = graph.arcs.offsets;
        const auto tail = static_cast<uint32_t>(std::ranges::upper_bound(starts, item) - starts.begin() - 1);
        if (tail > graph.arcs.items[item]) return;
        copy_without_edge(graph, tail, graph.arcs.items[item], copy);
      } else {
        copy = graph;
        if (item < copies) copy.colours[item] = removed;
      }
      refiner.refine(copy, copy.colours, depth);
      sum[0] += hash_of(digest_of(copy.colours));
    };
  });
}

Colouring bag(const Settings& parameters, Depth depth) {
  const bool edges = parameters.choice("delete", {"edge", "node"}) == "edge";
  return {.effort =
              [=](const ColouredGraph& graph) {
                return refinement_effort(graph.volume(), depth,
                                         edges ? static_cast<double>(graph.arc_count()) / 2 : graph.size());
              },
          .colours = [=](const ColouredGraph& graph,
                         const Team& team) { return bag_colours(graph, team, edges, depth); },
          .colours_nodes = false};
}

const Register<GraphTest> drop_entry({"drop",
                                      "1-WL with every set of at most k nodes removed; the bound of DropGNN",
                                      {"k"},
                                      changed_sets<true>,
                                      {{"k", "1"}}});
const Register<GraphTest> mark_entry(
    {"mark", "1-WL with every set of at most k nodes marked", {"k"}, changed_sets<false>, {{"k", "1"}}});
const Register<GraphTest> bag_entry({"bag",
                                     "1-WL on every copy that lacks one edge or one node, as in ESAN",
                                     {"delete"},
                                     bag,
                                     {{"delete", "edge"}}});

}  // namespace
}  // namespace lockstep
