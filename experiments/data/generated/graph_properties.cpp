// Graph properties (Corso et al. 2020): connectivity, diameter and spectral radius of noisy members of ten
// families. Training graphs have 15 to 24 nodes, and the others 15 to 19.
#include "experiments/data/generated/collection.hpp"

namespace lockstep {
namespace {

uint32_t between(uint32_t least, uint32_t most, Coins& coins) {
  return least + static_cast<uint32_t>(coins.below(most - least + 1));
}

SmallGraph preferential_attachment(uint32_t nodes, Coins& coins) {
  const uint32_t links = between(1, nodes - 1, coins);
  SmallGraph graph(nodes);
  for (uint32_t leaf = 0; leaf < links; ++leaf) graph.link(leaf, links);
  for (uint32_t node = links + 1; node < nodes; ++node) {
    std::vector<uint32_t> ends;
    graph.for_each_edge([&](uint32_t u, uint32_t v) { ends.insert(ends.end(), {u, v}); });
    while (graph.degree(node) < links) {
      const uint32_t other = ends[coins.below(ends.size())];
      if (!graph.adjacent(node, other)) graph.link(node, other);
    }
  }
  return graph;
}

/// Degrees follow a power law of exponent 3, redrawn one at a time until they are those of a tree.
SmallGraph power_law_tree(uint32_t nodes, Coins& coins) {
  const auto draw = [&] { return std::min<int64_t>(nodes, std::lround(1 / std::sqrt(1 - coins.real()))); };
  std::vector<int64_t> degrees(nodes);
  std::ranges::generate(degrees, draw);
  while (std::reduce(degrees.begin(), degrees.end()) != 2 * (nodes - 1)) {
    const int64_t degree = draw();
    degrees[coins.below(nodes)] = degree;
  }
  std::ranges::sort(degrees, std::greater<>());
  SmallGraph graph(nodes);
  for (uint32_t node = 1; node < nodes; ++node) {
    // Inner nodes form a path, and the leaves fill their free ports.
    uint32_t parent = degrees[node] > 1 ? node - 1 : 0;
    while (std::ssize(graph.neighbours(parent)) == degrees[parent]) ++parent;
    graph.link(parent, node);
  }
  return graph;
}

/// A path with legs, which in a lobster have feet.
SmallGraph legged_path(uint32_t nodes, bool has_feet, Coins& coins) {
  const uint32_t spine = between(1, nodes - 1, coins);
  const uint32_t legs_end = has_feet ? between(spine + 1, nodes, coins) : nodes;
  SmallGraph graph(nodes);
  for (uint32_t node = 1; node < spine; ++node) graph.link(node - 1, node);
  for (uint32_t node = spine; node < nodes; ++node)
    graph.link(node < legs_end ? between(0, spine - 1, coins) : between(spine, legs_end - 1, coins), node);
  return graph;
}

SmallGraph family_member(uint32_t nodes, Coins& coins) {
  auto short_side = static_cast<uint32_t>(std::sqrt(nodes));
  while (nodes % short_side != 0) --short_side;
  const uint64_t percentile = coins.below(100);
  if (percentile < 20)
    return graph_where(nodes,
                       [&, density = coins.real()](uint32_t, uint32_t) { return coins.chance(density); });
  if (percentile < 40) return preferential_attachment(nodes, coins);
  if (percentile < 55) return power_law_tree(nodes, coins);
  if (percentile < 75) return legged_path(nodes, percentile < 65, coins);
  if (percentile < 80) return grid(nodes, short_side);
  if (percentile < 85) return grid(nodes, 2);
  if (percentile < 90) return grid(nodes, 1);
  if (percentile < 95) return graph_where(nodes, [](uint32_t u, uint32_t) { return u == 0; });
  return graph_where(nodes, [&](uint32_t u, uint32_t v) { return u % short_side == v % short_side; });
}

/// Takes a few edges away, and adds a few.
SmallGraph with_noise(const SmallGraph& graph, Coins& coins) {
  const auto edges = static_cast<double>(graph.edge_count());
  const double gaps = graph.size() * (graph.size() - 1.0) / 2 - edges;
  const double keep_below = edges <= gaps ? 0.9 : 0.9 + 0.1 * (edges - gaps) / edges;
  const double add_below = edges <= gaps ? 0.1 * edges / gaps : 0.1;
  return graph_where(graph.size(), [&](uint32_t u, uint32_t v) {
    return (coins.real() + coins.real()) / 2 < (graph.adjacent(u, v) ? keep_below : add_below);
  });
}

bool has_isolated_node(const SmallGraph& graph) {
  for (uint32_t node = 0; node < graph.size(); ++node) {
    if (graph.degree(node) == 0) return true;
  }
  return false;
}

/// By power iteration on A + I, which unlike A has one dominant eigenvalue on a bipartite graph too.
double spectral_radius(const SmallGraph& graph) {
  std::vector<double> x(graph.size(), 1 / std::sqrt(graph.size()));
  std::vector<double> y;
  for (double growth = 0, before = -1;;) {
    if (growth - before < 1e-11) return growth - 1;
    y = x;
    graph.for_each_edge([&](uint32_t u, uint32_t v) {
      y[u] += x[v];
      y[v] += x[u];
    });
    before = std::exchange(growth, std::sqrt(std::inner_product(y.begin(), y.end(), y.begin(), 0.0)));
    std::ranges::transform(y, x.begin(), [&](double value) { return value / growth; });
  }
}

/// Whether it is connected, the largest finite distance, and the spectral radius.
std::vector<float> properties_of(const SmallGraph& graph) {
  BallFinder finder;
  uint32_t diameter = 0;
  for (uint32_t root = 0; root < graph.size(); ++root) {
    finder.find(graph, root);
    diameter = std::max(diameter, finder.hops().back());
  }
  return {is_connected(graph) ? 1.0F : 0.0F, static_cast<float>(diameter),
          static_cast<float>(spectral_radius(graph))};
}

/// Collective.
void divide_by_training_maximum(const Communicator& comm, Dataset& data) {
  Array<float>& labels = data.labels.values;
  const size_t width = data.labels.width;
  std::vector<float> largest(width, 1);
  for (size_t i = 0; i < labels.size(); ++i) {
    if (data.split.values[i / width] == Role::train)
      largest[i % width] = std::max(largest[i % width], labels[i]);
  }
  comm.reduce(Reduction::max, largest);
  for (size_t i = 0; i < labels.size(); ++i) labels[i] /= largest[i % width];
}

Dataset properties(const DataRequest& request, Settings settings) {
  settings.fill_from({{"graphs", "7040"}, {"target", "diameter"}, {"scaled", "yes"}});
  const int64_t graphs = settings.integer("graphs", 11);
  const TargetChoice target(settings, {"connected", "diameter", "radius"});
  Dataset data = generate_collection(request, {graphs, 19, 45}, [&](int64_t index, Coins& coins) {
    LabelledGraph made{.graph = SmallGraph(), .role = role_by_place(index, graphs, {8, 1, 2})};
    const auto nodes = static_cast<uint32_t>(15 + index % (made.role == Role::train ? 10 : 5));
    do {
      made.graph = with_noise(family_member(nodes, coins), coins);
    } while (has_isolated_node(made.graph));
    const uint64_t flagged = coins.below(nodes);
    for (uint32_t node = 0; node < nodes; ++node)
      append(made.numbers, std::array{node == flagged ? 1.0F : 0.0F, static_cast<float>(coins.real())});
    made.labels = target.of(properties_of(made.graph));
    return made;
  });
  data.labels_are_amounts = true;
  data.defaults = {{"loss", "mse"}, {"metric", "rmse"}};
  if (settings.flag("scaled")) divide_by_training_maximum(request.comm, data);
  return data;
}

const Register<GeneratedTask> graph_properties_task(
    {"properties",
     "tell whether a small graph is connected, its diameter or spectral radius",
     {"target", "graphs", "scaled"},
     properties});

}  // namespace
}  // namespace lockstep
