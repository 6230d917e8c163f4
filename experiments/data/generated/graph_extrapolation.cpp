// Graph algorithms to extrapolate (Xu et al. 2021). Training and validation graphs are small members of one
// family. Test graphs are larger and of all densities, and do not depend on that family.
#include "experiments/data/generated/study.hpp"

namespace lockstep {
namespace {

/// The parameters `family`, `n` and `test-n`. A graph has at least n and fewer than 2n nodes.
class GraphSource {
 public:
  GraphSource(const DataRequest& request, const Settings& settings, double expander_density)
      : request_(request),
        family_(settings.choice(
            "family", {"general", "expander", "complete", "tree", "regular", "ladder", "cycle", "path"})),
        nodes_(settings.integer("n", 5, 1000)),
        test_nodes_(settings.integer("test-n", 5, 1000)),
        expander_density_(expander_density) {}

  CollectionPlan plan(const StudySplit& split) const {
    const auto trained = 1.5 * static_cast<double>(nodes_);
    const auto tested = 1.5 * static_cast<double>(test_nodes_);
    const bool dense = family_ == "general" || family_ == "expander" || family_ == "complete";
    return {.mean_nodes = split.mean_of(trained, tested),
            .mean_edges = split.mean_of(trained * (dense ? trained / 2 : 2), tested * tested / 4)};
  }

  SmallGraph draw(int64_t index, Role role, Coins& coins) const {
    const int64_t least = role == Role::test ? test_nodes_ : nodes_;
    const auto nodes = static_cast<uint32_t>(least + coins.below(least));
    if (role == Role::test || family_ == "general")
      return connected(nodes, static_cast<double>(1 + index % 9) / 10, coins);
    if (family_ == "expander") return connected(nodes, expander_density_, coins);
    if (family_ == "complete") return complete_graph(nodes);
    if (family_ == "regular") return generated_graph(fmt::format("regular:n={},d=4", nodes), coins);
    if (family_ == "ladder")
      return generated_graph(fmt::format("grid:rows={},cols=2", (nodes + 1) / 2), coins);
    return generated_graph(fmt::format("{}:n={}", family_ == "cycle" ? "ring" : family_, nodes), coins);
  }

 private:
  SmallGraph connected(uint32_t nodes, double density, Coins& coins) const {
    return first_accepted(request_, "a connected graph", [&]() -> std::optional<SmallGraph> {
      SmallGraph graph = graph_where(nodes, [&](uint32_t, uint32_t) { return coins.chance(density); });
      if (!is_connected(graph)) return std::nullopt;
      return graph;
    });
  }

  const DataRequest& request_;
  std::string family_;
  int64_t nodes_;
  int64_t test_nodes_;
  double expander_density_;
};

/// The aggregations that the tasks default to are those of their algorithms.
Dataset with_training(Dataset data, Settings training) {
  data.labels_are_amounts = true;
  data.defaults = training.fill_from({{"metric", "mape"}, {"hidden", "32"}, {"head", "linear"}});
  return data;
}

Dataset largest_degree(const DataRequest& request, Settings settings) {
  settings.fill_from({{"family", "general"}, {"n", "15"}, {"test-n", "50"}});
  const StudySplit split(settings.fill_from({{"train", "2000"}, {"valid", "200"}, {"test", "270"}}));
  const GraphSource source(request, settings, 0.8);
  const bool noisy = settings.flag("noise");
  const auto make = [&](int64_t index, Role role, Coins& coins) {
    LabelledGraph made{.graph = source.draw(index, role, coins), .labels = {0}};
    const double reach = role == Role::test ? 2 : 1;
    for (uint32_t node = 0; node < made.graph.size(); ++node) {
      made.labels[0] = std::max(made.labels[0], static_cast<float>(made.graph.degree(node)));
      for (int column = 0; column < (noisy ? 3 : 1); ++column)
        made.numbers.push_back(noisy ? static_cast<float>(uniform(-reach, reach, coins)) : 1);
    }
    return made;
  };
  return with_training(
      split.generate(request, source.plan(split), make),
      split.training(2000, 16,
                     {{"layers", "1"}, {"aggregation", "sum"}, {"readout", "max"}, {"lr", "0.003"}}));
}

struct Way {
  double length = HUGE_VAL;
  int hops = 0;
};

/// Dijkstra's algorithm. `weights` has a row for each node.
std::vector<Way> shortest_ways(const SmallGraph& graph, const std::vector<float>& weights, uint32_t source) {
  std::vector<Way> ways(graph.size());
  ways[source].length = 0;
  std::vector<uint32_t> open(graph.size());
  std::iota(open.begin(), open.end(), 0);
  while (!open.empty()) {
    const uint32_t u = std::ranges::min(open, {}, [&](uint32_t node) { return ways[node].length; });
    std::erase(open, u);
    for (const uint32_t v : graph.neighbours(u)) {
      const double length = ways[u].length + weights[u * graph.size() + v];
      if (length < ways[v].length) ways[v] = {length, ways[u].hops + 1};
    }
  }
  return ways;
}

Dataset route_length(const DataRequest& request, Settings settings) {
  constexpr int most_hops = 3;
  settings.fill_from({{"family", "general"}, {"n", "10"}, {"test-n", "35"}, {"test-weight", "10"}});
  const StudySplit split(settings.fill_from({{"train", "30000"}, {"valid", "200"}, {"test", "270"}}));
  const GraphSource graphs(request, settings, 0.6);
  const double test_weight = settings.real("test-weight", 1, 1e6);
  const auto make = [&](int64_t index, Role role, Coins& coins) {
    LabelledGraph made{graphs.draw(index, role, coins)};
    const size_t nodes = made.graph.size();
    std::vector<float> weights(nodes * nodes);
    made.graph.for_each_edge([&](uint32_t u, uint32_t v) {
      weights[u * nodes + v] = weights[v * nodes + u] = made.edge_numbers.emplace_back(
          static_cast<float>(uniform(1, role == Role::test ? test_weight : 5, coins)));
    });
    const auto source = static_cast<uint32_t>(coins.below(nodes));
    const std::vector<Way> ways = shortest_ways(made.graph, weights, source);
    size_t target = source;
    while (ways[target].hops == 0 || ways[target].hops > most_hops) target = coins.below(nodes);
    for (size_t node = 0; node < nodes; ++node) {
      append(made.numbers, std::array{static_cast<float>(uniform(-1, 1, coins)), node == source ? 1.0F : 0.0F,
                                      node == target ? 1.0F : 0.0F});
    }
    made.labels = {static_cast<float>(ways[target].length)};
    return made;
  };
  return with_training(split.generate(request, graphs.plan(split), make),
                       split.training(18'000, 16,
                                      {{"layers", std::to_string(most_hops)},
                                       {"aggregation", "min"},
                                       {"readout", "min"},
                                       {"optimiser", "adamw"},
                                       {"weight-decay", "0.05"},
                                       {"hidden", "16"},
                                       {"lr", "0.003"}}));
}

const Register<GeneratedTask> degree_entry({"largest-degree",
                                            "a graph's largest degree, tested on larger graphs",
                                            {"family", "n", "test-n", "noise", "train", "valid", "test"},
                                            largest_degree});
const Register<GeneratedTask> route_entry(
    {"route-length",
     "the distance between two marked nodes, tested on larger graphs with heavier edges",
     {"family", "n", "test-n", "test-weight", "train", "valid", "test"},
     route_length});

}  // namespace
}  // namespace lockstep
