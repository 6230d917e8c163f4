// PATTERN (Dwivedi et al. 2020): find the nodes of a fixed labelled graph planted among five communities.
#include "experiments/data/generated/collection.hpp"

namespace lockstep {
namespace {

constexpr uint32_t pattern_nodes = 20;
constexpr int community_count = 5;
constexpr int categories = 3;

/// The pattern's nodes come first. Its edges and features are drawn from `fixed`.
LabelledGraph plant_pattern(Coins fixed, Coins& coins) {
  std::vector<int> block(pattern_nodes, 0);
  for (int community = 1; community <= community_count; ++community)
    block.insert(block.end(), 5 + coins.below(31), community);
  LabelledGraph made{.graph = SmallGraph(block.size())};
  for (uint32_t v = 0; v < block.size(); ++v) {
    Coins& source = v < pattern_nodes ? fixed : coins;
    made.categories.push_back(static_cast<int64_t>(source.below(categories)));
    made.labels.push_back(v < pattern_nodes ? 1 : 0);
    for (uint32_t u = 0; u < v; ++u) {
      if (source.chance(block[u] == block[v] || u < pattern_nodes ? 0.5 : 0.35)) made.graph.link(u, v);
    }
  }
  return made;
}

Dataset pattern(const DataRequest& request, Settings settings) {
  settings.fill_from({{"graphs", "14000"}, {"patterns", "100"}});
  const int64_t graphs = settings.integer("graphs", 7);
  const int64_t patterns = settings.integer("patterns", 1);
  // The patterns do not depend on the seed, so that weights carry over to another draw.
  const uint64_t key = random_key(0, "patterns");
  Dataset data = generate_collection(request, {graphs, 120, 3100, false}, [&](int64_t index, Coins& coins) {
    LabelledGraph made = plant_pattern(Coins(key, index % patterns), coins);
    made.role = role_by_place(index, graphs, {5, 1, 1});
    return made;
  });
  data.defaults = {
      {"batch-size", "32"}, {"balance", "yes"}, {"metric", "balanced-accuracy"}, {"epochs", "35"}};
  return data;
}

const Register<GeneratedTask> pattern_task(
    {"pattern", "find the nodes of a planted pattern among communities", {"graphs", "patterns"}, pattern});

}  // namespace
}  // namespace lockstep
