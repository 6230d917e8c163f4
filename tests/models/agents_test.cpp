// Agents across rank boundaries, and the AgentNet models on them.
#include "runtime/learned/agents.hpp"

#include "support/small_models.hpp"

namespace lockstep::test {
namespace {

using testing::DoubleNear;
using testing::Each;
using testing::ElementsAre;
using testing::Pointwise;

/// One graph, cut by the ranks, in which a node's feature is its id.
struct Numbered : Playground {
  explicit Numbered(const std::string& spec, const Communicator& comm = world())
      : Playground(share_of(comm, spec), 1) {
    scene.graph_of.clear();
    for (size_t node = 0; node < share.owned; ++node)
      scene.node_features.values[node] = static_cast<float>(share.ids[node]);
  }
};

/// Each agent's value in a column of its own.
Operation* by_agent(const AgentTeam& team, NodeValue value) {
  return team.by_team(team.pooled(team.number() * value, Pooling::sum)).operation();
}

/// An agent's state is the ids of its walk, as digits of base 32.
ForwardCode noted_walks(size_t agents, size_t teams, int hops) {
  return [=](const Learner& self, const Scope& weights) {
    AgentTeam team(self, agents, teams);
    const Board ids = team.board(self.features());
    const Board learned = team.board(tanh(linear(weights, 0.1F * self.features(), 4)));
    NodeValue walk = team.from_host(team.read(ids));
    for (int hop = 0; hop < hops; ++hop) {
      const PortValue scores = sum_columns(team.look_out(learned)) - team.recency(0.5F) + team.gumbel_noise();
      std::tie(team, walk) = team.hop(scores, walk);
      walk = 32.0F * walk + team.from_host(team.read(ids));
    }
    return by_agent(team, walk);
  };
}

TEST(Agents, WalkAlongEdgesAndAlikeOnAnyLayout) {
  const std::string graph = "gnm:n=32,m=60";
  Numbered alone(graph, {});
  const std::vector<float> walks = alone.predict(noted_walks(20, 3, 3));
  EXPECT_EQ(Numbered(graph).predict(noted_walks(20, 3, 3)), walks);
  ASSERT_EQ(walks.size(), 60U);
  const Share& share = alone.share;
  int moves = 0;
  for (const float digits : walks) {
    for (auto walk = static_cast<int>(digits), hop = 0; hop < 3; ++hop, walk /= 32) {
      const int to = walk % 32;
      const int from = walk / 32 % 32;
      const auto around = share.ports.of(std::ranges::find(share.ids, from) - share.ids.begin());
      EXPECT_TRUE(to == from || std::ranges::any_of(around, [&](LocalId v) { return share.ids[v] == to; }));
      moves += to == from ? 0 : 1;
    }
  }
  EXPECT_GT(moves, 90);
}

TEST(Agents, StartUniformlyAndDrawFromTheSoftmaxOfTheirScores) {
  const auto shares_of_nodes = [](bool hops) {
    const std::vector<float> places =
        Numbered("complete:n=3").predict([=](const Learner& self, const Scope&) {
          AgentTeam team(self, 4, 1000);
          const Board ids = team.board(self.features());
          if (hops) team = team.hop(log(team.look_out(ids) + 1) + team.gumbel_noise(), team.number()).first;
          return by_agent(team, team.from_host(team.read(ids)));
        });
    std::vector<double> shares(3, 0);
    for (const float node : places) shares.at(static_cast<size_t>(node)) += 1.0 / 4000;
    return shares;
  };
  EXPECT_THAT(shares_of_nodes(false), Each(DoubleNear(1.0 / 3, 0.025)));
  EXPECT_THAT(shares_of_nodes(true), Pointwise(DoubleNear(0.025), {1.0 / 6, 2.0 / 6, 3.0 / 6}));
}

TEST(Agents, RecallWhereTheyHaveBeenAndPayForIt) {
  // Shunning where it has been, an agent goes round the ring. Then it sees its last node and its first.
  const ForwardCode round_the_ring = [](const Learner& self, const Scope&) {
    AgentTeam team(self, 1);
    NodeValue state = team.number();
    for (int hop = 0; hop < 4; ++hop)
      std::tie(team, state) = team.hop(-2.0F * team.stays() - team.recency(0.5F), state);
    return by_agent(team, state * sum(team.recency(0.5F)));
  };
  Numbered ring("ring:n=5");
  EXPECT_THAT(ring.predict(round_the_ring), ElementsAre(1 + 0.125));
  // A float, a bit for its number, and 3 bits for each node of its trail.
  EXPECT_EQ(ring.ledger(round_the_ring), (Ledger{.rounds = 4,
                                                 .messages = 4,
                                                 .bits = 4 * 33 + 3 * (1 + 2 + 3 + 4),
                                                 .collectives = 2,
                                                 .max_message_bits = 33 + 3 * 4}));
}

TEST(Agents, ChangeTheirOwnTeamsBoardAtTheirHostsOnly) {
  const auto marked = [](bool neighbours) -> ForwardCode {
    return [=](const Learner& self, const Scope&) {
      const AgentTeam team(self, 1, 3);
      const Board board = team.changed(team.board(self.zeros(1) + 10), team.crowd());
      return by_agent(team, team.from_host(neighbours ? sum(team.around(board)) : team.read(board)));
    };
  };
  Numbered pair("path:n=2");
  EXPECT_THAT(pair.predict(marked(false)), ElementsAre(11, 11, 11));
  EXPECT_THAT(pair.predict(marked(true)), ElementsAre(10, 10, 10));
  EXPECT_EQ(pair.ledger(marked(true)).bits, (2 + 3) * 32);
}

TEST(Agents, HearTheMeanOfTheirOwnTeam) {
  const auto places = [](bool averaged) {
    return Numbered("ring:n=32").predict([=](const Learner& self, const Scope&) {
      const AgentTeam team(self, 2, 5);
      const NodeValue place = team.from_host(team.read(team.board(self.features())));
      return by_agent(team, averaged ? team.from_team(team.pooled(place, Pooling::mean)) : place);
    });
  };
  const std::vector<float> own = places(false);
  const std::vector<float> means = places(true);
  ASSERT_EQ(means.size(), 10U);
  for (size_t agent = 0; agent < means.size(); ++agent)
    EXPECT_EQ(means[agent], (own[agent] + own[agent ^ 1]) / 2);
}

TEST(Agents, StraightThroughIsOneWithTheGradientOfItsInput) {
  const ForwardCode one = [](const Learner& self, const Scope& weights) {
    return straight_through(3.0F * (self.zeros(1) + weights.tensor("x", {1}, 0.25F))).operation();
  };
  const ForwardCode line = [](const Learner& self, const Scope& weights) {
    return (3.0F * (self.zeros(1) + weights.tensor("x", {1}, 0.25F)) + 0.25F).operation();
  };
  Numbered ring("ring:n=9");
  EXPECT_THAT(ring.predict(one), Each(1));
  EXPECT_LT(relative_difference(ring.gradient(one), ring.gradient(line)), 1e-6);
}

ForwardCode small(const std::string& model, Settings settings, Subject subject = Subject::graph) {
  settings.fill_from({{"hidden", "4"}, {"agents", "3"}, {"steps", "2"}, {"teams", "2"}});
  return code_of(model, settings, subject);
}

// The straight-through gradient is not that of the loss, so finite differences need the soft weight.
TEST(AgentNet, IsSound) {
  const Settings soft{{"choice-weight", "probability"}};
  for (const char* const model : {"agentnet", "simplified-agentnet", "random-walk-agentnet"}) {
    SCOPED_TRACE(model);
    expect_sound(small(model, soft));
  }
  expect_sound(small("agentnet", soft, Subject::node));
}

TEST(AgentNet, LearnsToSteerAlikeOnAnyLayout) {
  for (const char* const model : {"agentnet", "simplified-agentnet"}) {
    const ForwardCode code = small(model, {{"steps", "6"}, {"agents", "5"}});
    Playground alone(share_of({}, "gnm:n=40,m=70"));
    Playground cut(share_of(world(), "gnm:n=40,m=70"));
    EXPECT_LT(relative_difference(cut.predict(code), alone.predict(code)), 1e-5) << model;
    const std::vector<float> gradient = cut.gradient(code);
    EXPECT_LT(relative_difference(gradient, alone.gradient(code)), 1e-4) << model;
    EXPECT_EQ(cut.ledger(code), alone.ledger(code)) << model;
    const auto bias = std::ranges::find(cut.weights.tensors(), "steering.new", &Weights::Tensor::name);
    EXPECT_NE(gradient.at(bias->offset), 0) << model;
  }
}

TEST(AgentNet, CountsItsRoundsAndCollectives) {
  const auto ledger = [](const std::string& model, const std::string& team_mean) {
    return Playground(share_of(world(), "ring:n=30")).ledger(small(model, {{"team-mean", team_mean}}));
  };
  const Ledger attending = ledger("agentnet", "yes");
  const Ledger simplified = ledger("simplified-agentnet", "no");
  EXPECT_EQ(attending.rounds, 3 * 2 + 1);
  EXPECT_EQ(simplified.rounds, 2 * 2 + 1);
  EXPECT_EQ(attending.collectives, 1 + 4 * 3);
  EXPECT_EQ(simplified.collectives, 1 + 2 * 3);
}

}  // namespace
}  // namespace lockstep::test
