// Is a node's distance from the marked one odd (Faber and Wattenhofer 2022)? A graph is a uniform random tree
// with n / 5 more edges. Test graphs have a size of their own, which does not change the training graphs.
#include "experiments/data/generated/collection.hpp"

namespace lockstep {
namespace {

SmallGraph tree_with_chords(uint32_t nodes, Coins& coins) {
  SmallGraph graph = generated_graph(fmt::format("uniform-tree:n={}", nodes), coins);
  add_random_edges(graph, nodes / 5, coins);
  return graph;
}

LabelledGraph with_parities(SmallGraph graph, uint32_t source) {
  LabelledGraph made{std::move(graph)};
  BallFinder finder;
  finder.find(made.graph, source);
  for (uint32_t node = 0; node < made.graph.size(); ++node) {
    made.numbers.push_back(node == source ? 1 : 0);
    made.labels.push_back(static_cast<float>(finder.hops()[finder.place_of(node)] % 2));
  }
  return made;
}

Dataset distance_parity(const DataRequest& request, Settings settings) {
  constexpr int64_t most = 100'000'000;
  settings.fill_from({{"n", "10"}, {"test-n", "100"}, {"train", "100"}, {"test", "10"}});
  const std::array sizes{settings.integer("n", 2, most), settings.integer("test-n", 2, most)};
  const int64_t trained = settings.integer("train", 1, most);
  const int64_t tested = settings.integer("test", 1, most);
  const double mean_nodes =
      static_cast<double>(trained * sizes[0] + tested * sizes[1]) / static_cast<double>(trained + tested);
  const CollectionPlan plan{trained + tested, mean_nodes, 1.2 * mean_nodes, false};
  Dataset data = generate_collection(request, plan, [&](int64_t index, Coins& coins) {
    const auto nodes = static_cast<uint32_t>(sizes.at(index < trained ? 0 : 1));
    const auto source = static_cast<uint32_t>(coins.below(nodes));
    LabelledGraph made = with_parities(tree_with_chords(nodes, coins), source);
    made.role = index < trained ? Role::train : Role::test;
    return made;
  });
  data.defaults = {{"starts", "marked"}, {"epochs", "1000"}, {"batch-size", "100"}};
  return data;
}

const Register<GeneratedTask> distance_parity_task({"distance-parity",
                                                    "is the node an odd number of hops from the marked one?",
                                                    {"n", "test-n", "train", "test"},
                                                    distance_parity});

}  // namespace
}  // namespace lockstep
