// Substructure counting (Chen et al. 2020, with the targets of Zhao et al. 2022): random regular graphs that
// have lost as many edges as they have nodes. Copies need not be induced.
#include "experiments/data/generated/collection.hpp"

namespace lockstep {
namespace {

SmallGraph thinned_regular_graph(Coins& coins) {
  constexpr std::array<std::pair<size_t, int>, 4> shapes{{{10, 6}, {15, 6}, {20, 5}, {30, 5}}};
  const auto [nodes, degree] = shapes.at(coins.below(shapes.size()));
  std::vector<std::pair<uint32_t, uint32_t>> edges;
  generated_graph(fmt::format("regular:n={},d={}", nodes, degree), coins)
      .for_each_edge([&](uint32_t u, uint32_t v) { edges.emplace_back(u, v); });
  shuffle(edges, coins);
  SmallGraph graph(nodes);
  for (const auto& [u, v] : std::span(edges).subspan(nodes)) graph.link(u, v);
  return graph;
}

/// Triangles, tailed triangles, 3-stars and 4-cycles.
std::vector<float> count_substructures(const SmallGraph& graph) {
  std::array<int64_t, 4> counts{};
  auto& [corners, tailed, stars, diagonal_ends] = counts;
  for (uint32_t v = 0; v < graph.size(); ++v) {
    std::vector<int64_t> shared(graph.size(), 0);  // neighbours in common with v
    for (const uint32_t u : graph.neighbours(v)) {
      for (const uint32_t w : graph.neighbours(u)) shared[w] += w != v ? 1 : 0;
    }
    int64_t twice_triangles = 0;
    for (const uint32_t u : graph.neighbours(v)) twice_triangles += shared[u];
    const int64_t degree = std::ssize(graph.neighbours(v));
    corners += twice_triangles / 2;
    tailed += twice_triangles / 2 * (degree - 2);
    stars += degree * (degree - 1) * (degree - 2) / 6;
    for (const int64_t paths : shared) diagonal_ends += paths * (paths - 1) / 2;
  }
  return {static_cast<float>(corners) / 3, static_cast<float>(tailed), static_cast<float>(stars),
          static_cast<float>(diagonal_ends) / 4};
}

/// Collective. The counts are whole, so their sums are exact on any rank count.
void divide_by_deviation(const Communicator& comm, Table<float>& labels) {
  const auto rows = static_cast<double>(labels.rows.total());
  for (size_t column = 0; column < labels.width; ++column) {
    std::array<double, 2> sums{};
    for (size_t i = column; i < labels.values.size(); i += labels.width) {
      sums[0] += labels.values[i];
      sums[1] += static_cast<double>(labels.values[i]) * labels.values[i];
    }
    comm.reduce(Reduction::sum, sums);
    const double deviation = std::sqrt((sums[1] - sums[0] * sums[0] / rows) / (rows - 1));
    for (size_t i = column; i < labels.values.size() && deviation > 0; i += labels.width)
      labels.values[i] = static_cast<float>(labels.values[i] / deviation);
  }
}

Dataset counting(const DataRequest& request, Settings settings) {
  settings.fill_from({{"graphs", "5000"}, {"target", "triangles"}, {"scaled", "yes"}});
  const int64_t graphs = settings.integer("graphs", 10);
  const TargetChoice target(settings, {"triangles", "tailed-triangles", "stars", "four-cycles"});
  Dataset data = generate_collection(request, {graphs, 19, 32}, [&](int64_t index, Coins& coins) {
    LabelledGraph made{.graph = thinned_regular_graph(coins),
                       .role = role_by_place(index, graphs, {3, 2, 5})};
    made.numbers.assign(made.graph.size(), 1);
    made.labels = target.of(count_substructures(made.graph));
    return made;
  });
  data.labels_are_amounts = true;
  if (settings.flag("scaled")) divide_by_deviation(request.comm, data.labels);
  return data;
}

const Register<GeneratedTask> substructure_counting_task(
    {"counting",
     "count triangles, tailed-triangles, stars or four-cycles in small graphs",
     {"target", "graphs", "scaled"},
     counting});

}  // namespace
}  // namespace lockstep
