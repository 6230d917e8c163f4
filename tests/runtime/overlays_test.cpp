// Lanes and overlays, each across rank boundaries and with gradients. The layer is the registered GIN.
#include "models/learned/model.hpp"
#include "runtime/learned/runs.hpp"
#include "runtime/learned/subgraphs.hpp"
#include "support/small_models.hpp"

namespace lockstep::test {
namespace {

NodeValue gin(const Learner& self, const Scope& weights, NodeValue h) {
  std::optional<PortValue> no_edge_state;
  const Settings settings{{"learn-eps", "true"}};
  return Registry<Model>::get("gin").layer(self, {weights, 6, false, Norm::batch, settings, no_edge_state},
                                           h);
}

NodeValue embedded(const Learner& self, const Scope& weights) {
  return linear(weights / "in", self.features(), 4);
}

ForwardCode on_lanes(float blanking) {
  return [blanking](const Learner& self, const Scope& weights) {
    const Learner lanes = self.lanes(3);
    const NodeValue h = lanes.from_host(embedded(self, weights)) * dropout(lanes.zeros(1) + 1, blanking);
    return mean(lanes.at_host(gin(lanes, weights, h))).operation();
  };
}

TEST(Lanes, RunALayerWithGradients) { expect_sound(on_lanes(0.3F)); }

TEST(Lanes, AreCopiesThatShareOneMessage) {
  const ForwardCode once = [](const Learner& self, const Scope& weights) {
    return gin(self, weights, embedded(self, weights)).operation();
  };
  Playground ground(share_of(world(), "gnm:n=30,m=50"));
  EXPECT_LT(relative_difference(ground.predict(on_lanes(0)), ground.predict(once)), 1e-5);
  EXPECT_GT(relative_difference(ground.predict(on_lanes(0.3F)), ground.predict(once)), 0.05);
  EXPECT_EQ(ground.ledger(on_lanes(0)),
            (Ledger{.rounds = 1, .messages = 100, .bits = 100 * 3 * 128, .max_message_bits = 3 * 128}));
}

TEST(Runs, OfTwoSetsHaveTheirOwnCoinsWhenMerged) {
  const ForwardCode code = [](const Learner& self, const Scope& /*weights*/) {
    const auto stays = [&] {
      const auto runs = Runs::of(self, {4, 0.5F, Dropping::blanks, true});
      return runs->side_by_side(runs->start(self.zeros(1) + 1));
    };
    const NodeValue first = stays();
    return concat(first, stays()).operation();
  };
  Playground ground(share_of(world(), "ring:n=20"));
  EXPECT_EQ(ground.predict(code), ground.predict(code, {.training = true, .optimised = false}));
}

TEST(Overlay, RunsTheSameLayerWithGradients) {
  expect_sound([](const Learner& self, const Scope& weights) {
    const Learner copies = Subgraphs(self, 1).copies();
    return sum(copies.at_host(tanh(gin(copies, weights, copies.from_host(embedded(self, weights))))))
        .operation();
  });
}

TEST(Overlay, OfEgoNetsTellsTrianglesFromAHexagon) {
  Graph graph = graph_of(world(), 9, {0, 1, 1, 2, 2, 0, 3, 4, 4, 5, 5, 6, 6, 7, 7, 8, 8, 3});
  Playground ground(partition_and_distribute(graph, {"hash"}));
  const auto degrees = ground.predict([](const Learner& self, const Scope& /*weights*/) {
    const Learner copies = Subgraphs(self, 1).copies();
    return sum(copies.at_host(sum(copies.broadcast(copies.zeros(1) + 1)))).operation();
  });
  EXPECT_THAT(degrees, testing::ElementsAre(6, 6, 6, 4, 4, 4, 4, 4, 4));
}

}  // namespace
}  // namespace lockstep::test
