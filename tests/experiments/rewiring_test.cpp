#include "models/structure/rewiring.hpp"

#include "partitions/graph/components.hpp"
#include "support/adjacency.hpp"
#include "support/commands.hpp"

namespace lockstep::test {
namespace {

class EveryRewiring : public testing::TestWithParam<std::string> {};
INSTANTIATE_TEST_SUITE_P(, EveryRewiring, testing::ValuesIn(Registry<RewiringMethod>::names()));

TEST_P(EveryRewiring, IsTheSameOnAnyLayout) {
  const Folder folder;
  const std::string collection = folder.write("four.g6", "IheA@GUAo\nEhEG\n@\nGhCGKC\n");
  for (const std::string& graph : {std::string("ring-of-cliques:cliques=5,size=5"), collection}) {
    const std::string line = fmt::format("rewire {} --method {} --steps 9 --gap-every 4", graph, GetParam());
    const Json alone = command(line, Communicator());
    const Threads threads(2);
    const Json spread = command(line + " --partitioner hash");
    for (const char* key :
         {"digest", "gaps", "gap_cost", "added", "removed", "rounds", "bits", "collectives"})
      EXPECT_EQ(spread[key], alone[key]) << key;
    EXPECT_EQ(alone["gap_steps"], Json::array({0, 4, 8, 9}));
    EXPECT_GT(alone["added"], 0);
    EXPECT_NE(command(line + " --seed 1", Communicator())["digest"], alone["digest"]);
  }
}

TEST_P(EveryRewiring, WidensThePathOfCliques) {
  const Graph graph = generated(cliques, Communicator());
  double mean = 0;
  for (uint64_t seed = 0; seed < 5; ++seed) {
    const Rewired rewired = rewire(graph, {.method = GetParam(), .steps = 200, .seed = seed, .gap_every = 0});
    EXPECT_NEAR(rewired.history.gaps.front(), 0.009236, 1e-6);
    const SpectralGraph after = SpectralGraph::of(rewired.graph, Placement(rewired.graph));
    EXPECT_NEAR(rewired.history.gaps.back(), spectral_gap(after).value, 1e-9);
    mean += rewired.history.gaps.back() / 5;
  }
  EXPECT_GT(mean, 2 * 0.009236);
}

TEST_P(EveryRewiring, CopesWithDegenerateGraphs) {
  for (const char* spec : {"path:n=1", "path:n=2", "gnm:n=3,m=0", "complete:n=4", "star:n=4"}) {
    const Graph graph = generated(spec);
    const Rewired rewired = rewire(graph, {.method = GetParam(), .steps = 4, .gap_every = 1});
    EXPECT_TRUE(edges_of(adjacency_of(graph), adjacency_of(rewired.graph)).empty()) << spec;  // none can flip
    EXPECT_EQ(std::ssize(rewired.history.gaps), rewired.steps + 1) << spec;
  }
}

TEST_P(EveryRewiring, TellsWhatChangedAndKeepsWeights) {
  const Graph graph = generated("barbell:size=5,path=1,weights=7..7");
  const Rewired rewired = rewire(graph, {.method = GetParam(), .steps = 12});
  const Adjacency before = adjacency_of(graph);
  const Adjacency after = adjacency_of(rewired.graph);
  const Ports<GlobalId>& ports = rewired.graph.ports;
  for (size_t row = 0; row < graph.nodes.count(); ++row) {
    for (size_t port = ports.offsets[row]; port < ports.offsets[row + 1]; ++port) {
      const bool kept = before[graph.id(row)].contains(ports.neighbours[port]);
      EXPECT_EQ(rewired.added[port] == 0, kept);
      EXPECT_EQ(ports.weights[port], kept ? 7 : 1);
    }
  }
  EXPECT_EQ(world().sum(rewired.removed.size()), edges_of(before, after).size());
}

TEST(Flips, KeepDegreesSimplicityAndComponents) {
  for (const char* method : {"rlef", "grlef", "grlef-resistance", "parallel-rlef"}) {
    for (const char* spec : {"tree:n=60", "gnp:n=70,p=0.03", "gnp:n=14,p=0.6"}) {
      const Graph graph = generated(spec, method == std::string("parallel-rlef") ? world() : Communicator());
      const Graph flipped = rewire(graph, {.method = method, .steps = 40, .partition = {"hash"}}).graph;
      EXPECT_FALSE(edges_of(adjacency_of(flipped), adjacency_of(graph)).empty()) << method << spec;
      EXPECT_EQ(flipped.ports.offsets, graph.ports.offsets) << method << spec;
      EXPECT_EQ(component_labels(flipped), component_labels(graph)) << method << spec;
    }
  }
}

TEST(Flips, DrawHubsByTheirRule) {
  // Only the bridge of two 5-cliques can flip. The 20 other edges lie on 3 triangles, and have 2/5 ohm.
  const Graph graph = generated("barbell:size=5", Communicator());
  for (const auto& [method, chance] : std::map<std::string, double>{
           {"rlef", 0.8 / 21}, {"grlef", 1 / (1 + 20 * std::exp(1 - 2.5))}, {"grlef-resistance", 1 / 9.0}}) {
    constexpr double trials = 1500;
    double flips = 0;
    for (uint64_t seed = 0; seed < static_cast<uint64_t>(trials); ++seed)
      flips += rewire(graph, {method, 1, seed}).removed.size() > 0 ? 1 : 0;
    EXPECT_NEAR(flips / trials, chance, 3.5 * std::sqrt(chance * (1 - chance) / trials)) << method;
  }
}

TEST(Flips, InParallelAreLocal) {
  const auto flipped = [](const std::string& spec) { return rewire(generated(spec), {"parallel-rlef", 2}); };
  const Rewired ring = flipped("ring:n=200");
  EXPECT_EQ(ring.ledger.rounds, 14);
  EXPECT_EQ(ring.ledger.collectives, 0);
  const Adjacency closed = adjacency_of(ring.graph);
  const Adjacency open = adjacency_of(flipped("path:n=200").graph);
  EXPECT_TRUE(std::equal(closed.begin() + 30, closed.end() - 30, open.begin() + 30));
}

/// The published rule on the n x n matrix of products, from the same first vector.
Adjacency dense_fosr(Adjacency graph, int steps) {
  const auto n = std::ssize(graph);
  const auto degree = [&](int64_t u) { return static_cast<double>(graph[u].size()); };
  Numbers x;
  for (int64_t u = 0; u < n; ++u)
    x.push_back(2 * Coins(random_key(hash_of(random_key(0, "rewire"), 0), "fosr"), u).real() - 1);
  for (int step = -5; step < steps; ++step) {
    std::pair<double, Edge> best{HUGE_VAL, {}};
    for (int64_t u = 0; u < n && step >= 0; ++u) {
      for (int64_t v = 0; v < u; ++v) {
        if (!graph[u].contains(v))
          best = std::min(best, {x[u] * x[v] / std::sqrt((1 + degree(u)) * (1 + degree(v))), {u, v}});
      }
    }
    if (step >= 0) graph = with_edge(graph, best.second);
    double overlap = 0;
    double volume = 0;
    for (int64_t u = 0; u < n; ++u) {
      overlap += x[u] * std::sqrt(degree(u));
      volume += degree(u);
    }
    for (int64_t u = 0; u < n; ++u) x[u] -= overlap / volume * std::sqrt(degree(u));
    const Numbers last = x;
    for (int64_t u = 0; u < n; ++u) {
      for (const int64_t v : graph[u]) x[u] += last[v] / std::sqrt(degree(u) * degree(v));
    }
  }
  return graph;
}

TEST(Fosr, AddsTheEdgesOfTheDenseRule) {
  // The dense graph runs out of non-edges with a negative product.
  for (const char* spec : {"barabasi-albert:n=60,m=2", "gnm:n=16,m=95", "star:n=12"}) {
    const Graph graph = generated(spec);
    for (const int steps : {1, 8, 20}) {
      EXPECT_EQ(adjacency_of(rewire(graph, {.method = "fosr", .steps = steps, .partition = {"hash"}}).graph),
                dense_fosr(adjacency_of(graph), steps))
          << spec << " after " << steps;
    }
  }
}

TEST(Fosr, StopsOnACompleteGraphAndJoinsIsolatedNodes) {
  EXPECT_EQ(command("rewire complete:n=6 --method fosr")["steps"], 0);
  const Json filled = command("rewire gnm:n=5,m=0 --method fosr --steps 1000000000000");
  EXPECT_EQ(filled["steps"], 10);
  EXPECT_NEAR(filled["gap_after"], 1.25, 1e-9);
  const Rewired joined =
      rewire(graph_of(world(), 6, {0, 1, 1, 2, 2, 0, 2, 3}), {.method = "fosr", .steps = 5, .gap_every = 0});
  EXPECT_EQ(joined.history.gaps.front(), 0);
  EXPECT_GT(joined.history.gaps.back(), 0.1);
}

TEST(Sdrf, SupportsALeastCurvedEdgeAsWellAsCanBe) {
  const Graph graph = generated("gnp:n=16,p=0.3");
  Adjacency before = adjacency_of(graph);
  for (int64_t steps = 1; steps <= 10; ++steps) {
    const Adjacency after =
        adjacency_of(rewire(graph, {.method = "sdrf", .steps = steps, .temperature = 1e4}).graph);
    double least = HUGE_VAL;
    for (const Edge& edge : edges_of(before)) least = std::min(least, plain_curvature(before, edge));
    bool explained = false;
    for (const Edge& edge : edges_of(before)) {
      if (plain_curvature(before, edge) > least + 1e-12) continue;
      double best = -HUGE_VAL;
      for (const int64_t k : before[edge.first]) {
        for (const int64_t l : before[edge.second]) {
          for (const Edge& added : {Edge{k, l}, Edge{edge.first, l}, Edge{k, edge.second}}) {
            if (added.first != added.second && !before[added.first].contains(added.second))
              best = std::max(best, plain_curvature(with_edge(before, added), edge));
          }
        }
      }
      explained |= std::abs(plain_curvature(after, edge) - best) < 1e-12;
    }
    EXPECT_TRUE(explained) << steps;
    EXPECT_EQ(edges_of(after, before).size(), 1);
    before = after;
  }
}

TEST(Sdrf, DeletesOnlyAboveItsBound) {
  const std::string line = "rewire " + cliques + " --method sdrf --steps 3 --no-gap --remove-above ";
  EXPECT_EQ(command(line + "1.1")["removed"], 3);  // a 10-clique's edges have 10/9
  EXPECT_EQ(command(line + "1.2")["removed"], 0);
}

TEST(Rewire, KeepsNamesAndGraphsApart) {
  const Folder folder;
  command(fmt::format("rewire {} --method fosr --output {}", folder.write("in.txt", "a b\nb c\n"),
                      folder.path("out.csv")));
  EXPECT_EQ(describe(load_dataset({world(), folder.path("out.csv")}).graph), "a-b a-c b-c");
  command(fmt::format("rewire {} --method fosr --output {}", folder.write("in.g6", "Bg\nCh\n"),
                      folder.path("out.g6")));
  EXPECT_EQ(folder.read("out.g6"), "Bw\nC~\n");
}

TEST(Rewire, RefusesBadUsage) {
  EXPECT_THAT(command_error("rewire ring:n=5 --method fors"), HasSubstr("fosr"));
  EXPECT_THAT(command_error("rewire ring:n=5 --method fosr --tau 2"), HasSubstr("--tau"));
  EXPECT_THAT(command_error("rewire ring:n=5 --method rlef --directed"), HasSubstr("--undirected"));
  EXPECT_THAT(command_error("rewire ring:n=5 --method fosr --output-format gml"), HasSubstr("goes with"));
  EXPECT_THAT(command_error("info ring:n=5 --between 0,1"), HasSubstr("--spectral"));
  EXPECT_THAT(command_error("info ring:n=5 --spectral --between 0,9"), HasSubstr("no node"));
}

}  // namespace
}  // namespace lockstep::test
