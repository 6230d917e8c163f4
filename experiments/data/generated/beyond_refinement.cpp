// Tasks on which no plain message-passing model beats a guess from the features: those of the DropGNN paper
// (Papp, Martinkus, Faber and Wattenhofer 2021), and rook against Shrikhande. Each is drawn in sets, `train`
// of them to train on and `test` to test on, and every graph's nodes are renumbered at random.
// `tested` can make the test sets copies of the training sets instead, renumbered or the same.
#include "experiments/data/generated/collection.hpp"
#include "experiments/data/generated/hard_graphs.hpp"

namespace lockstep {
namespace {

using GraphSet = std::vector<LabelledGraph>;

struct Design {
  GraphSet (*draw)(Coins&);
  CollectionPlan set;
  int64_t test_sets;
  Settings defaults = {};
};

GraphSet halves_of(const SmallGraph& graph) {
  LabelledGraph labelled{graph};
  for (uint32_t node = 0; node < graph.size(); ++node) {
    labelled.categories.push_back(node % 4);
    labelled.labels.push_back(2 * node < graph.size() ? 0 : 1);
  }
  return {labelled};
}

/// Each graph is a class of its own.
GraphSet make_class_per_graph(const std::vector<SmallGraph>& graphs) {
  GraphSet set;
  for (const SmallGraph& graph : graphs)
    set.push_back({.graph = graph, .labels = {static_cast<float>(set.size())}});
  return set;
}

GraphSet four_cycles(Coins& coins) {
  GraphSet set;
  for (int i = 0; i < 50; ++i)
    set.push_back({.graph = random_rings(coins, i % 2 == 1), .labels = {static_cast<float>(i % 2)}});
  return set;
}

GraphSet skip_circles(Coins& /*coins*/) {
  std::vector<SmallGraph> graphs(csl_skips.size());
  std::ranges::transform(csl_skips, graphs.begin(),
                         [](uint32_t skip) { return skip_circle(csl_nodes, skip); });
  return make_class_per_graph(graphs);
}

/// A node's label is its number of triangles, up to `most`.
LabelledGraph with_triangle_counts(SmallGraph graph, size_t most) {
  LabelledGraph labelled{std::move(graph)};
  for (uint32_t node = 0; node < labelled.graph.size(); ++node)
    labelled.labels.push_back(static_cast<float>(std::min(most, triangles_at(labelled.graph, node))));
  return labelled;
}

bool each_label_occurs(const GraphSet& set, int classes, int64_t times) {
  std::vector<int64_t> counts(classes, 0);
  for (const LabelledGraph& labelled : set) {
    for (const float label : labelled.labels) ++counts[static_cast<size_t>(label)];
  }
  return std::ranges::min(counts) >= times;
}

GraphSet clustering_coefficients(Coins& coins) {
  GraphSet set;
  while (!each_label_occurs(set, 3, 10)) {
    for (set.clear(); set.size() < 6;)
      set.push_back(with_triangle_counts(random_cubic(10, coins, is_connected), 2));
  }
  return set;
}

GraphSet triangles(Coins& coins) {
  const auto is_balanced = [](const SmallGraph& graph) {
    uint32_t corners = 0;
    for (uint32_t node = 0; node < graph.size(); ++node) corners += triangles_at(graph, node) > 0 ? 1 : 0;
    return std::min(corners, graph.size() - corners) >= graph.size() / 3;
  };
  return {with_triangle_counts(random_cubic(60, coins, is_balanced), 1)};
}

Dataset generate_task(const Design& design, const DataRequest& request, Settings settings) {
  constexpr int64_t most_sets = 10'000;
  settings.fill_from({{"train", "1"}, {"tested", "fresh"}, {"test", std::to_string(design.test_sets)}});
  const int64_t training_sets = settings.integer("train", 1, most_sets);
  const int64_t each = design.set.graphs;
  CollectionPlan plan = design.set;
  plan.graphs *= training_sets + settings.integer("test", 1, most_sets);
  const std::string& tested = settings.choice("tested", {"fresh", "renumbered", "same"});
  if (tested == "same") plan.period = training_sets * each;
  const uint64_t key = random_key(request.seed, "sets");
  const auto make = [&, set = GraphSet(), drawn = int64_t{-1}](int64_t index, Coins& /*own*/) mutable {
    const int64_t number = tested == "fresh" ? index / each : index / each % training_sets;
    if (Coins of_set(key, number); std::exchange(drawn, number) != number) set = design.draw(of_set);
    LabelledGraph made = set.at(index % each);
    made.role = index / each < training_sets ? Role::train : Role::test;
    return made;
  };
  Dataset data = generate_collection(request, plan, make);
  data.defaults = design.defaults;
  data.defaults.fill_from({{"inputs", data.node_features.empty() ? "constant" : "features"},
                           {"layers", "4"},
                           {"hidden", "16"},
                           {"norm", "batch"},
                           {"head", "per-layer"},
                           {"dropout", "0"},
                           {"weight-decay", "0"},
                           {"schedule", "cosine"},
                           {"epochs", "500"},
                           {"message-budget", "5n"},
                           {"message-width", "3"},
                           {"batch-size", std::to_string(each)}});
  return data;
}

template <const Design& design>
Register<GeneratedTask> task(const std::string& name, const std::string& summary) {
  return Register<GeneratedTask>(
      {name, summary, {"train", "test", "tested"}, [](const DataRequest& request, Settings settings) {
         return generate_task(design, request, std::move(settings));
       }});
}

const Design limits_1_design{[](Coins&) { return halves_of(limits_1()); }, {1, 16, 16, false}, 20};
const Design limits_2_design{[](Coins&) { return halves_of(limits_2()); }, {1, 16, 20, false}, 20};
const Design four_cycles_design{four_cycles, {50, 16, 16}, 4};
const Design lcc_design{clustering_coefficients, {6, 10, 15, false}, 5, {{"layers", "3"}}};
const Design triangles_design{triangles, {1, 60, 90, false}, 5};
const Design csl_design{
    skip_circles, {csl_skips.size(), csl_nodes, 2 * csl_nodes}, 10, {{"layers", "6"}, {"epochs", "1000"}}};
const Design rook_design{
    [](Coins&) { return make_class_per_graph({rook(), shrikhande()}); }, {2, 16, 48}, 50};

[[maybe_unused]] const std::array expressiveness_tasks{
    task<limits_1_design>("limits-1", "is the node on one of two 4-rings, or on an 8-ring?"),
    task<limits_2_design>("limits-2", "is the node on a 4-ring with a chord, or on one of two joined rings?"),
    task<four_cycles_design>("four-cycles", "does a union of rings have one of length 4?"),
    task<lcc_design>("lcc", "how many edges join the node's three neighbours?"),
    task<triangles_design>("triangles", "is the node of a cubic graph in a triangle?"),
    task<csl_design>("csl", "which of ten skip lengths does a circle of 41 nodes have?"),
    task<rook_design>("rook-shrikhande", "which of the two strongly regular graphs on 16 nodes is it?")};

}  // namespace
}  // namespace lockstep
