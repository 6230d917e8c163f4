// Tasks that need no files: the nodes fall into equal blocks of consecutive ids, and each must tell its block
// from features that are its block's plus noise.
#include "experiments/data/dataset.hpp"
#include "partitions/generators/generator.hpp"

namespace lockstep {
namespace {

const Settings defaults{{"classes", "5"}, {"features", "32"}, {"noise", "3"}};

int64_t class_count(const Settings& settings) { return settings.integer("classes", 2, 1 << 16); }

Dataset noisy_blocks(const DataRequest& request, const Settings& settings, const std::string& spec) {
  const int64_t classes = class_count(settings);
  const auto width = static_cast<size_t>(settings.integer("features", 1, 1 << 16));
  const double noise = settings.real("noise", 0);
  Dataset data{.graph = generate_graph(request.comm, spec, request.seed, request.read.directed)};
  if (request.graph_only) return data;
  const Graph& graph = data.graph;
  request.comm.together(
      [&] { require_memory(8.0 * static_cast<double>(graph.nodes.count() * width), "the features"); });
  data.labels = {graph.nodes, 1, Array<float>(graph.nodes.count())};
  Table<float>& features =
      data.node_features.numbers = {graph.nodes, width, Array<float>(graph.nodes.count() * width)};
  // The blocks' own features do not depend on the seed, so that weights carry over to another draw.
  parallel_for(graph.nodes.count(), [&, centre_key = random_key(0, "centres"),
                                     key = random_key(request.seed, "noise")](size_t row) {
    const int64_t block = graph.id(row) * classes / graph.facts.nodes;
    data.labels.values[row] = static_cast<float>(block);
    Coins centre(centre_key, block);
    Coins coins(key, graph.id(row));
    for (float& value : std::span(features.row(graph.id(row)), width)) {
      value = static_cast<float>(centre.real() - 0.5 + noise * (coins.real() - 0.5));
    }
  });
  return data;
}

Dataset communities(const DataRequest& request, Settings settings) {
  settings.fill_from(defaults).fill_from({{"n", "3000"}, {"degree", "10"}});
  const int64_t nodes = settings.integer("n", class_count(settings));
  const auto classes = static_cast<double>(class_count(settings));
  // Three quarters of a node's edges stay in its block.
  const double per_block = settings.real("degree", 0) * classes / static_cast<double>(nodes);
  return noisy_blocks(
      request, settings,
      fmt::format("stochastic-block:n={},blocks={},p={},q={}", nodes, classes,
                  std::min(1.0, 0.75 * per_block), std::min(1.0, 0.25 * per_block / (classes - 1))));
}

Dataset regions(const DataRequest& request, Settings settings) {
  settings.fill_from(defaults).fill_from({{"rows", "50"}, {"cols", "50"}});
  return noisy_blocks(
      request, settings,
      fmt::format("grid:rows={},cols={}", settings.integer("rows", 1), settings.integer("cols", 1)));
}

const Register<GeneratedTask> communities_entry({"communities",
                                                 "tell each node's community from noisy features",
                                                 {"n", "degree", "classes", "features", "noise"},
                                                 communities});
const Register<GeneratedTask> regions_entry({"regions",
                                             "tell each node's band of a grid from noisy features",
                                             {"rows", "cols", "classes", "features", "noise"},
                                             regions});

}  // namespace
}  // namespace lockstep
