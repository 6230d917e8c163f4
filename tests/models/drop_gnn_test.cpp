// DropGNN, and the rivals that --augment gives any layer.
#include <numbers>
#include <set>

#include "partitions/generators/generator.hpp"
#include "runtime/learned/runs.hpp"
#include "support/small_models.hpp"

namespace lockstep::test {
namespace {

ForwardCode dropping(const std::string& base, Settings settings = {}, Subject subject = Subject::node) {
  settings.fill_from({{"runs", "5"}, {"drop-probability", "0.2"}, {"dropout", "0"}, {"layers", "2"}});
  return code_of("drop-" + base, settings, subject);
}

TEST(DropGnn, OverAnyLayerEqualsOneRankWithARowForEachRun) {
  for (const auto& [name, model] : Registry<Model>::entries()) {
    if (!model.is_plain_layer()) continue;
    const ForwardCode code = dropping(name, {{"norm", "batch"}, {"layers", "3"}});
    const TraceOptions as_written{.training = true, .optimised = false};
    Playground plain(share_of({}, "gnp:n=35,p=0.07", "block"));
    Playground cut(share_of(world(), "gnp:n=35,p=0.07"));
    EXPECT_LT(relative_difference(cut.predict(code), plain.predict(code, as_written)), 2e-5) << name;
    EXPECT_LT(relative_difference(cut.gradient(code), plain.gradient(code, as_written)), 1e-4) << name;
    EXPECT_EQ(cut.ledger(code), plain.ledger(code, {.optimised = false})) << name;
  }
}

TEST(DropGnn, IsSoundWithEachOption) {
  expect_sound(dropping("gin", {{"dropout", "0.5"}}, Subject::graph));
  expect_sound(dropping("gcn", {{"run-aggregation", "sum"}}, Subject::graph));
  expect_sound(dropping("gin", {{"run-aggregation", "max"}, {"head", "per-layer"}}));
  expect_sound(dropping("gin", {{"dropout", "0.3"}}));
  expect_sound(dropping("gin"), 40, true);
  expect_sound(dropping("gcn", {{"drop-mode", "remove"}}, Subject::graph));
  expect_sound(dropping("gat", {{"drop-mode", "remove"}, {"augment", "ports"}}));
}

TEST(DropGnn, WithoutDropsIsItsBaseAtTheBitsOfAllRuns) {
  for (const char* const mode : {"blank", "remove"}) {
    Playground ground(share_of(world(), "gnm:n=30,m=50"));
    const ForwardCode base = code_of("gin", {{"dropout", "0"}});
    const ForwardCode wrapped = dropping("gin", {{"drop-probability", "0"}, {"drop-mode", mode}});
    EXPECT_LT(relative_difference(ground.predict(wrapped), ground.predict(base)), 1e-5);
    EXPECT_LT(relative_difference(ground.gradient(wrapped), ground.gradient(base)), 1e-4);
    EXPECT_GT(
        relative_difference(ground.predict(dropping("gin", {{"drop-mode", mode}})), ground.predict(base)),
        0.01);
    Ledger expected = ground.ledger(base);
    expected.bits *= 5;
    expected.max_message_bits *= 5;
    EXPECT_EQ(ground.ledger(wrapped), expected);
  }
}

TEST(DropGnn, BlankedNodesRelayAndRemovedOnesAreGone) {
  // In each run of a path's three nodes: the sum of the inputs two steps away, and the degree.
  const auto seen = [](Dropping how, bool degree) {
    Playground ground(share_of(world(), "path:n=3"));
    const std::vector<float> all = ground.predict([=](const Learner& self, const Scope& /*weights*/) {
      const auto runs = Runs::of(self, {4000, 0.25F, how, true});
      NodeValue h = runs->start(self.zeros(1) + 1);
      for (int round = 0; round < 2; ++round) {
        const auto [on, state] = runs->next_round(h);
        h = degree ? on.degree() : sum(on.broadcast(state));
      }
      return runs->pool(h, Pooling::mean).operation();
    });
    return all[0];
  };
  EXPECT_NEAR(seen(Dropping::blanks, false), 0.75 + 0.75, 0.04);
  EXPECT_EQ(seen(Dropping::blanks, true), 1);
  EXPECT_NEAR(seen(Dropping::removes, false), 0.75 * (1 + 0.75), 0.04);
  EXPECT_NEAR(seen(Dropping::removes, true), 0.75, 0.03);
}

TEST(DropGnn, RunsLineUpAcrossNodes) {
  Playground ground(share_of(world(), "path:n=2"));
  const auto degrees = ground.predict([](const Learner& self, const Scope& /*weights*/) {
    const auto runs = Runs::of(self, {40, 0.3F, Dropping::removes});
    return runs->side_by_side(runs->next_round(runs->start(self.zeros(1))).first.degree()).operation();
  });
  EXPECT_TRUE(std::equal(degrees.begin(), degrees.begin() + 40, degrees.begin() + 40));
  EXPECT_EQ(std::set(degrees.begin(), degrees.end()), (std::set<float>{0, 1}));
}

TEST(DropGnn, RefusesALayerThatTakesMoreRoundsThanPromised) {
  Playground ground(share_of(world(), "path:n=3"));
  const ForwardCode code = [](const Learner& self, const Scope& /*weights*/) {
    const auto runs = Runs::of(self, {4, 0.25F, Dropping::blanks, true});
    const auto [on, h] = runs->next_round(runs->start(self.features()));
    return sum(on.broadcast(sum(on.broadcast(h)))).operation();
  };
  EXPECT_THAT(error_of([&] { ground.predict(code); }, 1), HasSubstr("round by round"));
}

TEST(AuxiliaryLoss, IsItsShareOfTheMeanOverThePredictions) {
  Playground ground(share_of(world(), "ring:n=20"));
  const auto loss = [&](float factor, const std::vector<float>& others) {
    const ForwardCode code = [=](const Learner& self, const Scope& weights) {
      const NodeValue y = linear(weights, self.features(), 2);
      ModelOutput output = (factor * y).operation();
      if (others.empty()) return output;
      output.auxiliary = concat(others[0] * y, others[1] * y).operation();
      output.auxiliary_share = 0.25;
      return output;
    };
    return ground.differentiator(code, {.training = true}, kernels::Loss::cross_entropy).run(ground.scene);
  };
  EXPECT_NEAR(loss(1, {3, -2}), 0.75 * loss(1, {}) + 0.125 * (loss(3, {}) + loss(-2, {})), 1e-5);
}

TEST(Augmentation, IsSoundWithAnyLayer) {
  expect_sound(code_of("gin", {{"augment", "ports"}}));
  expect_sound(code_of("gcn", {{"augment", "random"}}));
  expect_sound(code_of("gcn", {{"augment", "angles"}, {"coordinates", "2"}}));
}

TEST(Augmentation, BothEndsOfAnEdgeAgreeOnItsPortNumbers) {
  Playground ground(share_of(world(), "gnm:n=20,m=60"));
  constexpr size_t most = 19;
  const auto numbers = ground.predict([](const Learner& self, const Scope& /*weights*/) {
    return by_port(self.port_numbers(), most).operation();
  });
  const Graph graph = generate_graph({}, "gnm:n=20,m=60", 1);
  size_t shuffled = 0;
  for (size_t v = 0; v < 20; ++v) {
    std::set<float> own;
    for (size_t port = 0; const GlobalId u : graph.ports.of(v)) {
      const size_t back = std::ranges::find(graph.ports.of(u), graph.id(v)) - graph.ports.of(u).begin();
      const size_t here = 2 * (v * most + port);
      EXPECT_EQ(numbers[here + 1], numbers[2 * (u * most + back)]);
      EXPECT_LT(numbers[here], graph.ports.degree(v));
      own.insert(numbers[here]);
      shuffled += numbers[here] != static_cast<float>(port++) ? 1 : 0;
    }
    EXPECT_EQ(own.size(), graph.ports.degree(v));
  }
  EXPECT_GT(shuffled, 60U);
}

TEST(Augmentation, AnglesTellTrianglesFromAHexagonWhereverTheyLie) {
  // Two triangles and a hexagon, all with sides of 1, each turned and moved in its own way.
  Graph graph =
      graph_of(world(), 12, {0, 1, 1, 2, 2, 0, 3, 4, 4, 5, 5, 3, 6, 7, 7, 8, 8, 9, 9, 10, 10, 11, 11, 6});
  Playground ground(partition_and_distribute(graph, {"hash"}), 2);
  for (size_t node = 0; node < ground.share.owned; ++node) {
    const int64_t id = ground.share.ids[node];
    const auto shape = static_cast<double>(std::min<int64_t>(id / 3, 2));
    const double radius = id < 6 ? std::numbers::inv_sqrt3 : 1;
    const double turn = shape + 2 * std::numbers::pi * static_cast<double>(id) / (id < 6 ? 3 : 6);
    ground.scene.node_features.values[2 * node] = static_cast<float>(shape + radius * std::cos(turn));
    ground.scene.node_features.values[2 * node + 1] = static_cast<float>(radius * std::sin(turn));
  }
  const ForwardCode code = code_of("gin", {{"augment", "angles"}, {"coordinates", "2"}});
  const std::vector<float> outputs = ground.predict(code, {});
  for (size_t node = 0; node < 12; ++node) EXPECT_NEAR(outputs[3 * node], outputs[node < 6 ? 0 : 18], 1e-5);
  EXPECT_GT(std::abs(outputs[0] - outputs[18]), 1e-3);
  EXPECT_EQ(ground.ledger(code).rounds, 2);
}

}  // namespace
}  // namespace lockstep::test
