// Flooded subgraphs, their sampling, pairs and the memory estimate, all across rank boundaries.
#include "runtime/learned/subgraphs.hpp"

#include "models/learned/blocks.hpp"
#include "partitions/generators/generator.hpp"
#include "runtime/routes/flood.hpp"
#include "support/small_models.hpp"

namespace lockstep::test {
namespace {

using Rule = RootSampler::Rule;
using testing::ElementsAre;
using testing::HasSubstr;

constexpr std::array rules{Rule::random, Rule::farthest, Rule::set_cover};

NodeValue ones(const Learner& self) { return self.zeros(1) + 1; }

/// Node v's one feature is v + 1.
struct Numbered : Playground {
  explicit Numbered(const std::string& spec) : Playground(share_of(world(), spec), 1) {
    for (size_t node = 0; node < share.owned; ++node)
      scene.node_features.values[node] = static_cast<float>(share.ids[node] + 1);
    scene.graph_of.clear();
  }
  Trace::Cost cost(const ForwardCode& code, const TraceOptions& options = {}) {
    Predictor predictor(weights, pool, shape, options, code);
    predictor.run(scene);
    return predictor.cost(scene);
  }
};

std::vector<std::vector<int>> all_distances(const Graph& graph) {
  const auto nodes = static_cast<size_t>(graph.facts.nodes);
  std::vector distances(nodes, std::vector<int>(nodes, 1000));
  for (size_t v = 0; v < nodes; ++v) {
    distances[v][v] = 0;
    for (const GlobalId u : graph.ports.of(v)) distances[v][u] = 1;
  }
  for (size_t via = 0; via < nodes; ++via) {
    for (auto& from : distances) {
      for (size_t to = 0; to < nodes; ++to) from[to] = std::min(from[to], from[via] + distances[via][to]);
    }
  }
  return distances;
}

TEST(Subgraphs, AreThoseThatACentralSearchFinds) {
  const std::string spec = "gnp:n=60,p=0.05";
  const auto distances = all_distances(generate_graph({}, spec, 1));
  for (const int hops : {1, 2, 3}) {
    // By root: the sums over its members of the feature, of the degree inside, and of the one-hot distance.
    std::vector<float> expected;
    for (const auto& from_root : distances) {
      std::vector<float> sums(3 + hops, 0);
      for (size_t u = 0; u < distances.size(); ++u) {
        if (from_root[u] > hops) continue;
        sums[0] += static_cast<float>(u + 1);
        for (size_t w = 0; w < distances.size(); ++w)
          sums[1] += distances[u][w] == 1 && from_root[w] <= hops ? 1 : 0;
        ++sums[2 + from_root[u]];
      }
      append(expected, sums);
    }
    EXPECT_EQ(Numbered(spec).predict([hops](const Learner& self, const Scope& /*weights*/) {
      const Subgraphs subgraphs(self, hops);
      const Learner& copy = subgraphs.copies();
      return subgraphs
          .over_subgraph(concat<AtNode>({copy.features(), copy.degree(), subgraphs.distance()}), Pooling::sum)
          .operation();
    }),
              expected);
  }
}

TEST(Subgraphs, CountFloodingAsSetUpAndTheConvergecastAsRounds) {
  const Trace::Cost cost = Numbered("path:n=4").cost([](const Learner& self, const Scope& /*weights*/) {
    const Subgraphs subgraphs(self, 2);
    return subgraphs.over_subgraph(subgraphs.copies().features(), Pooling::sum).operation();
  });
  // Over the 6 ports go 6, 10 and 6 announcements of 3 bits. Then 4 and 6 copies send one number.
  EXPECT_EQ(cost.set_up, (Ledger{.rounds = 3, .messages = 18, .bits = 22 * 3, .max_message_bits = 6}));
  EXPECT_EQ(cost.ledger, (Ledger{.rounds = 2, .messages = 10, .bits = 10 * 32, .max_message_bits = 32}));
}

TEST(Subgraphs, OfAStarCostWhatItsEdgesDo) {
  const std::vector<float> degrees =
      Numbered("star:n=100000").predict([](const Learner& self, const Scope& /*weights*/) {
        const Subgraphs subgraphs(self, 1);
        return subgraphs.context(subgraphs.copies().degree(), Pooling::sum).operation();
      });
  EXPECT_EQ(degrees[0], 2 * 99'999);
  EXPECT_EQ(degrees[1], 2);
}

/// By node: whether it is a root, how many drawn subgraphs hold it, how many of all, the rescaled count, and
/// the propagated feature of the roots.
ForwardCode sampling(int hops, RootSampler sampler) {
  return [=](const Learner& self, const Scope& /*weights*/) {
    const Subgraphs drawn(self, hops, sampler);
    const Subgraphs all(self, hops);
    const NodeValue one = ones(drawn.copies());
    return concat<AtNode>({drawn.centroid(one), sum(drawn.copies().at_host(one)),
                           all.context(ones(all.copies()), Pooling::sum), drawn.context(one, Pooling::sum),
                           drawn.propagated(drawn.centroid(drawn.copies().features()))})
        .operation();
  };
}

TEST(SubgraphDrop, CoversEveryNodeAndRescalesItsContext) {
  for (const size_t cover : {1, 3}) {
    std::map<Rule, float> roots;
    for (const Rule rule : rules) {
      const std::vector<float> rows = Numbered("gnp:n=300,p=0.012").predict(sampling(2, {rule, cover}));
      for (size_t at = 0; at < rows.size(); at += 5) {
        roots[rule] += rows[at];
        EXPECT_GE(rows[at + 1], std::min(static_cast<float>(cover), rows[at + 2]));
        EXPECT_FLOAT_EQ(rows[at + 3], rows[at + 2]);
      }
    }
    EXPECT_LT(roots[Rule::set_cover], roots[Rule::farthest]);
    EXPECT_LT(roots[Rule::farthest], roots[Rule::random]);
  }
}

TEST(SubgraphDrop, PropagatesFromTheNearestRoots) {
  const std::vector<float> rows = Numbered("path:n=40").predict(sampling(3, {Rule::set_cover, 1}));
  for (int node = 0; node < 40; ++node) {
    std::vector<float> nearest;
    for (int distance = 0; nearest.empty(); ++distance) {
      for (const int root : {node - distance, node + distance}) {
        if (root >= 0 && root < 40 && rows[5 * root] == 1) nearest.push_back(static_cast<float>(root + 1));
      }
    }
    EXPECT_EQ(rows[5 * node + 4], (nearest.front() + nearest.back()) / 2) << node;
  }
}

TEST(SubgraphDrop, DrawsAnewForEachStepAndOnlyInTraining) {
  Numbered ground("ring:n=50");
  const ForwardCode code = sampling(2, {Rule::farthest, 1});
  Predictor training(ground.weights, ground.pool, ground.shape, {.training = true}, code);
  const auto step = [&](uint64_t key) {
    const Predictor::Prediction result = training.run(ground.scene, key);
    return in_key_order<float>(world(), result.rows.keys, {result.values.data, result.values.size()}, 5);
  };
  const std::vector<float> first = step(1);
  EXPECT_NE(step(2), first);
  EXPECT_EQ(step(1), first);
  EXPECT_EQ(training.cost(ground.scene).set_up.collectives, 2);
  const std::vector<float> evaluated = ground.predict(code, {});
  for (size_t at = 0; at < evaluated.size(); at += 5) EXPECT_EQ(evaluated[at], 1);
}

/// With the features on the diagonal of X, and the adjacency matrix A: the diagonal and row sums of A X A.
NodeValue sandwich(const Pairs& pairs, NodeValue features) {
  const NodeValue adjacent = slice(pairs.edges(), 0, 1);
  const NodeValue product = pairs.product(pairs.product(adjacent, pairs.on_diagonal(features)), adjacent);
  return concat(pairs.diagonal(product), pairs.row(product, Pooling::sum));
}

TEST(Pairs, OfAGraphMultiplyInOneCollectiveEach) {
  const ForwardCode code = [](const Learner& self, const Scope& /*weights*/) {
    return sandwich(Pairs::of_graph(self), self.features()).operation();
  };
  Numbered ground("path:n=4");
  EXPECT_THAT(ground.predict(code), ElementsAre(2, 4, 4, 7, 6, 8, 3, 6));
  EXPECT_EQ(ground.cost(code).ledger, (Ledger{.collectives = 2}));
}

TEST(Pairs, OfSubgraphsAreGatheredAtTheRootInRounds) {
  const ForwardCode code = [](const Learner& self, const Scope& /*weights*/) {
    const Subgraphs subgraphs(self, 2);
    return subgraphs.centroid(sandwich(subgraphs.pairs(), subgraphs.copies().features())).operation();
  };
  Numbered ground("path:n=4");
  EXPECT_THAT(ground.predict(code), ElementsAre(2, 4, 4, 7, 6, 8, 3, 6));
  // 4 copies are two hops from their root and 6 are one. One number of each goes there, and two come back.
  EXPECT_EQ(ground.cost(code).ledger,
            (Ledger{.rounds = 4, .messages = 20, .bits = 3 * (2 * 4 + 6) * 32, .max_message_bits = 4 * 32}));
}

TEST(Pairs, MultiplyWithGradients) {
  expect_sound([](const Learner& self, const Scope& weights) {
    const Pairs pairs = Pairs::of_graph(self);
    const NodeValue x = linear(weights / "edges", pairs.edges(), 19) +
                        pairs.on_diagonal(linear(weights / "in", self.features(), 19));
    const NodeValue product = pairs.product(tanh(x), linear(weights / "right", x, 19));
    return (pairs.diagonal(product) + pairs.row(product, Pooling::mean)).operation();
  });
}

TEST(Pairs, OfALargeGraphMultiplyBandByBand) {
  const Threads threads(2);
  constexpr int nodes = 37;
  Numbered ground(fmt::format("ring:n={}", nodes));
  const std::vector<float> rows = ground.predict([](const Learner& self, const Scope& /*weights*/) {
    return sandwich(Pairs::of_graph(self), self.features()).operation();
  });
  for (int node = 0; node < nodes; ++node) {
    EXPECT_EQ(rows[2 * node], (node + 1) % nodes + (node + nodes - 1) % nodes + 2);
    EXPECT_EQ(rows[2 * node + 1], 2 * rows[2 * node]);
  }
  Differentiator differentiator = ground.differentiator(
      [](const Learner& self, const Scope& weights) {
        return sandwich(Pairs::of_graph(self), tanh(linear(weights, 0.05F * self.features(), 1))).operation();
      },
      {.training = true});
  EXPECT_LT(check_gradient(ground, differentiator).value, 0.01);
}

TEST(Readout, PoolsVirtualNodesOverTheirHostsGraphs) {
  Playground ground(share_of(world(), "path:n=12"));
  EXPECT_THAT(ground.predict([](const Learner& self, const Scope& /*weights*/) {
    return (self.readout(ones(Subgraphs(self, 1).copies()), Pooling::sum) +
            self.readout(ones(self), Pooling::sum))
        .operation();
  }),
              ElementsAre(14 + 5, 15 + 5, 5 + 2));
}

TEST(MemoryEstimate, OfAFloodIsNearItsSize) {
  constexpr double tolerance = 3.0 / 8;  // three standard errors
  for (const char* const spec : {"grid:rows=30,cols=30", "gnp:n=500,p=0.02", "rmat:scale=9,degree=4"}) {
    const Share share = share_of(world(), spec);
    const FloodSize size = FloodSize::of(share, 2);
    const Flooding flood = Flooding::from(share, 2);
    const auto ratio = [](double estimate, size_t count) {
      return world().sum(estimate) / static_cast<double>(world().sum(count));
    };
    EXPECT_NEAR(ratio(size.copies, flood.copies.items.size()), 1, tolerance) << spec;
    EXPECT_NEAR(ratio(size.links, neighbour_route(share, &flood.tags, {}).links()), 1, tolerance) << spec;
  }
}

TEST(MemoryEstimate, RefusesWhatNoMachineHoldsBeforeMakingIt) {
  Numbered ground("star:n=300000");
  const auto refusal = [&](const ForwardCode& code) { return error_of([&] { ground.predict(code); }); };
  EXPECT_THAT(refusal([](const Learner& self, const Scope& /*weights*/) {
                const Subgraphs subgraphs(self, 3);
                return subgraphs.centroid(subgraphs.copies().features()).operation();
              }),
              testing::ContainsRegex("e\\+10 rows for the 3-hop subgraphs, would need about .* GB"));
  EXPECT_THAT(refusal([](const Learner& self, const Scope& /*weights*/) {
                return sandwich(Pairs::of_graph(self), self.features()).operation();
              }),
              HasSubstr("9e+10 rows for the nodes' pairs"));
}

}  // namespace
}  // namespace lockstep::test
