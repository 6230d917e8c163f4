// Motifs that hang on a base graph by one edge each, without features: BA-Shapes, Tree-Cycles and Tree-Grid
// (Ying, Bourgeois, You, Zitnik and Leskovec 2019) and BA-2Motifs (Luo et al. 2020).
#include "experiments/data/generated/collection.hpp"

namespace lockstep {
namespace {

constexpr int64_t max_motif_count = 100'000'000;

/// It hangs by its node 0. The base's label is 0.
struct Motif {
  SmallGraph graph;
  std::vector<float> labels = std::vector<float>(graph.size(), 1);
};

Motif house() {
  SmallGraph graph(5);
  for (const auto& [u, v] : {std::pair{0, 1}, {1, 2}, {2, 3}, {3, 0}, {0, 4}, {1, 4}}) graph.link(u, v);
  return {graph, {2, 2, 3, 3, 1}};
}

LabelledGraph planted(const SmallGraph& base, const Motif& motif, size_t copies, Coins& coins) {
  LabelledGraph made{SmallGraph(base.size() + copies * motif.labels.size())};
  base.for_each_edge([&](uint32_t u, uint32_t v) { made.graph.link(u, v); });
  made.labels.assign(base.size(), 0);
  for (size_t copy = 0; copy < copies; ++copy) {
    const auto first = static_cast<uint32_t>(made.labels.size());
    append(made.labels, motif.labels);
    motif.graph.for_each_edge([&](uint32_t u, uint32_t v) { made.graph.link(first + u, first + v); });
    made.graph.link(first, static_cast<uint32_t>(coins.below(base.size())));
  }
  return made;
}

/// The trainer's own stratified split serves, and its folds.
Dataset unsplit(Dataset data, std::vector<std::string> class_names) {
  data.split = {};
  data.class_names = std::move(class_names);
  data.defaults = {{"inputs", "constant"}};
  return data;
}

/// One graph, whose nodes are labelled. `base` is a generator that lacks only its n.
Dataset on_one_base(const DataRequest& request, const Settings& settings, const std::string& base,
                    const Motif& motif, std::vector<std::string> class_names) {
  const int64_t base_nodes = settings.integer("base", 10, max_motif_count);
  const auto copies = static_cast<size_t>(settings.integer("motifs", 1, max_motif_count));
  const auto nodes = static_cast<int64_t>(base_nodes + copies * motif.labels.size());
  const int64_t strays = settings.integer("random-edges", 0, nodes);
  const CollectionPlan plan{1, static_cast<double>(nodes), 6 * static_cast<double>(nodes), false};
  const auto make = [&](int64_t /*index*/, Coins& coins) {
    LabelledGraph made =
        planted(generated_graph(fmt::format("{},n={}", base, base_nodes), coins), motif, copies, coins);
    add_random_edges(made.graph, strays, coins);
    return made;
  };
  return unsplit(generate_collection(request, plan, make), std::move(class_names));
}

Dataset ba_shapes(const DataRequest& request, Settings settings) {
  settings.fill_from({{"base", "300"}, {"motifs", "80"}, {"random-edges", "20"}});
  return on_one_base(request, settings, "barabasi-albert:m=5", house(), {"base", "top", "middle", "bottom"});
}

Dataset tree_cycles(const DataRequest& request, Settings settings) {
  settings.fill_from({{"base", "511"}, {"motifs", "60"}, {"random-edges", "0"}});
  return on_one_base(request, settings, "tree:arity=2", {rings({6})}, {"tree", "cycle"});
}

Dataset tree_grid(const DataRequest& request, Settings settings) {
  settings.fill_from({{"base", "511"}, {"motifs", "80"}, {"random-edges", "0"}});
  return on_one_base(request, settings, "tree:arity=2", {grid(9, 3)}, {"tree", "grid"});
}

Dataset ba_two_motifs(const DataRequest& request, Settings settings) {
  settings.fill_from({{"base", "20"}, {"graphs", "1000"}});
  const int64_t base = settings.integer("base", 2, max_motif_count);
  const auto nodes = static_cast<double>(base + 5);
  const CollectionPlan plan{settings.integer("graphs", 2, max_motif_count), nodes, nodes + 1};
  const auto make = [&](int64_t index, Coins& coins) {
    const SmallGraph tree = generated_graph(fmt::format("barabasi-albert:m=1,n={}", base), coins);
    LabelledGraph made = planted(tree, index % 2 == 0 ? Motif{rings({5})} : house(), 1, coins);
    made.labels = {static_cast<float>(index % 2)};
    return made;
  };
  return unsplit(generate_collection(request, plan, make), {"cycle", "house"});
}

using Entry = Register<GeneratedTask>;
const std::vector<std::string> sizes{"base", "motifs", "random-edges"};
const Entry shapes_entry({"ba-shapes", "where in a house is the node, if in any?", sizes, ba_shapes});
const Entry cycles_entry({"tree-cycles", "is the node in the tree or in a 6-cycle?", sizes, tree_cycles});
const Entry grid_entry({"tree-grid", "is the node in the tree or in a 3 x 3 grid?", sizes, tree_grid});
const Entry two_motifs_entry(
    {"ba-2motifs", "does a 5-cycle or a house hang on the tree?", {"base", "graphs"}, ba_two_motifs});

}  // namespace
}  // namespace lockstep
