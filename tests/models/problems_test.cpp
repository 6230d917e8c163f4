#include "models/algorithm.hpp"
#include "models/problems/distances.hpp"
#include "support/helpers.hpp"

namespace lockstep::test {
namespace {

template <class Output>
std::vector<Output> outputs_of(const std::string& algorithm, Graph graph, const Parameters& parameters = {}) {
  const Share share = partition_and_distribute(graph, {"hash"});
  const Outcome outcome = Registry<Algorithm>::get(algorithm).run(
      Wiring::for_broadcasts(share), {share, parameters, {.source = global_id(0)}});
  return in_key_order<Output>(world(), share.owned_ids(), std::get<Array<Output>>(outcome.answer));
}

TEST(Ledger, OfBellmanFordOnThreeNodes) {
  const Share share = share_of(world(), "path:n=3");
  const Outcome outcome = Registry<Algorithm>::get("bellman-ford")
                              .run(Wiring::for_broadcasts(share), {share, {}, {.source = global_id(0)}});
  EXPECT_EQ(outcome.ledger, (Ledger{.rounds = 3, .messages = 4, .bits = 256, .max_message_bits = 64}));
}

TEST(Programs, GiveHandComputedAnswers) {
  using testing::ElementsAre;
  // A triangle with a tail, and an isolated node.
  const auto kite = [](bool directed) {
    return graph_of(world(), 5, {0, 1, 1, 2, 2, 0, 2, 3}, {1, 1, 5, 0.5}, directed);
  };
  EXPECT_THAT(outputs_of<int64_t>("bfs", kite(false)), ElementsAre(0, 1, 1, 2, unreachable));
  EXPECT_THAT(outputs_of<int64_t>("bfs", kite(true)), ElementsAre(0, 1, 2, 3, unreachable));
  EXPECT_THAT(outputs_of<double>("bellman-ford", kite(false)), ElementsAre(0, 1, 2, 2.5, HUGE_VAL));
  EXPECT_THAT(outputs_of<int64_t>("triangles", kite(true)), ElementsAre(1, 1, 1, 0, 0));
  EXPECT_THAT(outputs_of<double>("clustering", kite(false)), ElementsAre(1, 1, 1 / 3.0, 0, 0));
  EXPECT_THAT(outputs_of<double>("clustering", kite(true)), ElementsAre(0.5, 0.5, 1 / 6.0, 0, 0));
  EXPECT_THAT(outputs_of<GlobalId>("label-propagation", kite(false), {.iterations = 1}),
              ElementsAre(1, 0, 0, 2, 4));
  EXPECT_THAT(outputs_of<double>("pagerank", kite(true), {.iterations = 1, .damping = 0.5}),
              testing::Pointwise(testing::DoubleNear(1e-12), std::vector{0.19, 0.24, 0.24, 0.19, 0.14}));
  const auto colours = outputs_of<int64_t>("wl", graph_of(world(), 5, {0, 1, 1, 2, 2, 3, 3, 4}));
  EXPECT_TRUE(colours[0] == colours[4] && colours[1] == colours[3] && colours[1] != colours[2] &&
              colours[0] != colours[1]);
}

TEST(Checkers, AreNotFooledByACycleOfZeroWeight) {
  Graph graph = graph_of(world(), 3, {0, 1, 1, 2}, {5, 0});
  const Share share = partition_and_distribute(graph, {"hash"});
  const auto verdict = [&](double claimed) {
    Array<double> answer;
    for (const GlobalId id : share.owned_ids()) answer.push_back(id == 0 ? 0 : claimed);
    return ShortestPaths::check({share, {}, {.source = global_id(0)}}, answer);
  };
  EXPECT_TRUE(verdict(5).valid);
  EXPECT_EQ(verdict(2).reason, "no path from the source has this length");
  EXPECT_EQ(verdict(2).node, 1);
}

TEST(ShortestPaths, TakeNegativeArcsButNotNegativeEdges) {
  EXPECT_THAT(outputs_of<double>("bellman-ford", graph_of(world(), 3, {0, 1, 0, 2, 2, 1}, {1, 2, -4}, true)),
              testing::ElementsAre(0, -2, 2));
  EXPECT_THAT(error_of([] { outputs_of<double>("bellman-ford", graph_of(world(), 2, {0, 1}, {-1})); }),
              HasSubstr("negative weight"));
}

TEST(Coins, DependOnTheSeed) {
  const Share share = share_of(world(), "ring:n=200");
  const auto digest = [&](uint64_t seed) {
    return digest_of(share, Registry<Algorithm>::get("mis")
                                .run(Wiring::for_broadcasts(share), {share, {}, {.seed = seed}})
                                .answer);
  };
  EXPECT_EQ(digest(1), digest(1));
  EXPECT_NE(digest(1), digest(2));
}

}  // namespace
}  // namespace lockstep::test
