// SMP, ESAN, the 1-2-3 GNN and CRaWl; and the theorems about the dropouts that DropGNN draws.
#include <numbers>

#include "experiments/data/generated/hard_graphs.hpp"
#include "models/learned/trial.hpp"
#include "runtime/learned/node_sets.hpp"
#include "runtime/learned/walks.hpp"
#include "support/small_models.hpp"

namespace lockstep::test {
namespace {

using testing::ElementsAre;

ForwardCode on_graphs(const std::string& name, Settings settings) {
  return code_of(name, settings.fill_from({{"layers", "2"}}), Subject::graph);
}

/// Graphs of one size with constant inputs, each renumbered in its own way and cut by the ranks.
struct Collection : Playground {
  explicit Collection(const std::vector<SmallGraph>& graphs) : Playground(share_of_all(graphs), 1) {
    shape.edge_features = shape.edge_types = scene.port_features.shape.width = 0;
    for (size_t node = 0; node < share.owned; ++node) {
      const auto graph = static_cast<uint64_t>(share.ids[node] / graphs[0].size());
      scene.graph_of[node] = {static_cast<int>(graph % share.comm.size()), graph};
      scene.node_features.values[node] = 1;
    }
  }

  static Share share_of_all(const std::vector<SmallGraph>& graphs) {
    const int64_t size = graphs[0].size();
    std::vector<int64_t> ends;
    for (int64_t index = 0; index < std::ssize(graphs); ++index) {
      const auto id = [&, renamed = Permutation(index, size)](uint32_t node) {
        return index * size + static_cast<int64_t>(renamed(node));
      };
      graphs[index].for_each_edge([&](uint32_t u, uint32_t v) { ends.insert(ends.end(), {id(u), id(v)}); });
    }
    Graph graph = graph_of(world(), size * std::ssize(graphs), ends);
    return partition_and_distribute(graph, {"hash"});
  }
};

/// With untrained weights. Outputs are bit-equal or far apart, and equal on a relabelled copy.
bool separates(const std::string& name, const Settings& settings, const SmallGraph& a, const SmallGraph& b) {
  const std::vector<float> outputs = Collection({a, b, a}).predict(on_graphs(name, settings));
  const auto of_graph = [&](size_t graph) {
    return std::vector(outputs.begin() + 3 * graph, outputs.begin() + 3 * graph + 3);
  };
  EXPECT_EQ(of_graph(0), of_graph(2)) << name;
  const double difference = relative_difference(of_graph(0), of_graph(1));
  EXPECT_TRUE(difference == 0 || difference > 1e-4) << name;
  return difference > 0;
}

TEST(HigherOrderModels, AreSoundOnNodesAndOnGraphs) {
  const auto check = [](const std::string& name, Settings settings, Subject subject) {
    SCOPED_TRACE(name + testing::PrintToString(settings.values()));
    expect_sound(
        code_of(name, settings.fill_from({{"layers", "1"}, {"norm", "none"}, {"head", "linear"}}), subject));
  };
  check("smp", {{"layers", "2"}}, Subject::graph);
  check("esan", {{"base", "gcn"}, {"norm", "batch"}}, Subject::graph);
  check("esan", {{"policy", "node"}, {"sharing", "ds"}, {"base", "gine"}}, Subject::node);
  check("esan", {{"policy", "ego"}, {"base", "gcn"}}, Subject::graph);
  check("1-2-3-gnn", {{"set-layers", "1"}}, Subject::graph);
  check("1-2-3-gnn", {{"set-layers", "1"}, {"triples", "all"}}, Subject::node);
  check("crawl", {{"walk-length", "6"}, {"window", "4"}, {"walks", "2"}}, Subject::node);
}

TEST(HigherOrderModels, SeparateWhatTheirTestsDo) {
  const auto on_both_pairs = [](const std::string& name, const Settings& settings) {
    return std::array{separates(name, settings, rings({4, 4}), rings({8})),
                      separates(name, settings, rook(), shrikhande())};
  };
  EXPECT_THAT(on_both_pairs("gin", {{"layers", "4"}, {"dropout", "0"}}), ElementsAre(false, false));
  EXPECT_THAT(on_both_pairs("smp", {{"layers", "4"}}), ElementsAre(true, false));
  EXPECT_THAT(on_both_pairs("esan", {{"layers", "4"}, {"policy", "node"}}), ElementsAre(true, false));
  EXPECT_THAT(on_both_pairs("esan", {{"layers", "3"}, {"sharing", "ds"}}), ElementsAre(true, true));
  EXPECT_FALSE(separates("esan", {{"layers", "2"}, {"sharing", "ds"}}, rook(), shrikhande()));
  EXPECT_THAT(on_both_pairs("esan", {{"layers", "4"}}), ElementsAre(true, true));
  EXPECT_THAT(on_both_pairs("esan", {{"policy", "ego"}}), ElementsAre(true, false));
  EXPECT_THAT(on_both_pairs("1-2-3-gnn", {{"triples", "all"}}), ElementsAre(true, true));
  EXPECT_THAT(on_both_pairs("1-2-3-gnn", {}), ElementsAre(true, true));
}

TEST(HigherOrderModels, PayInRoundsBitsAndCollectives) {
  const auto cost = [](const std::string& name, const Settings& settings) {
    const Ledger ledger = Collection({rings({6})}).ledger(on_graphs(name, settings));
    return std::array{ledger.rounds, ledger.bits / (8 * 32), ledger.collectives};
  };
  // In rows of 8 floats, over 12 arcs and 2 layers.
  EXPECT_THAT(cost("smp", {}), ElementsAre(2, 2 * 12 * 6, 1));
  EXPECT_THAT(cost("esan", {{"sharing", "ds"}}), ElementsAre(2, 2 * (12 + 6 * 10), 2));
  EXPECT_THAT(cost("esan", {{"policy", "node"}}), ElementsAre(2, 2 * (12 + 6 * 8), 2));
  EXPECT_THAT(cost("1-2-3-gnn", {}), ElementsAre(2, 2 * 12, 1 + 2 * 5));
  EXPECT_THAT(cost("crawl", {{"walk-length", "10"}, {"window", "6"}}),
              ElementsAre(2 * 3, 2 * 6 * (6 * 10), 1));
}

TEST(HigherOrderModels, RefuseWhatCannotFit) {
  for (const auto& [name, settings] : std::vector<std::pair<std::string, Settings>>{
           {"smp", {}},
           {"esan", {}},
           {"1-2-3-gnn", {}},
           {"crawl", {{"walks", "1000"}, {"walk-length", "100000"}}}}) {
    Playground ground(share_of(world(), "ring:n=100000"));
    ground.scene.graph_of.clear();
    EXPECT_THAT(error_of([&, code = on_graphs(name, settings)] { ground.predict(code); }), HasSubstr("GB"))
        << name;
  }
}

TEST(NodeSets, HaveTheirTypesMembersAndNeighbours) {
  SmallGraph paw = rings({3, 3});  // two triangles, joined by an edge
  paw.link(2, 3);
  const auto totals = [&](NodeSets::Kind kind) {
    return Collection({paw}).predict([kind](const Learner& self, const Scope& /*weights*/) {
      const NodeSets sets(self, kind);
      const NodeValue members = sum(sets.from_members(self.features()));
      const NodeValue own = concat(sets.type(), sum(sets.broadcast(sum_columns(sets.type())))) / members;
      return self.readout(sum(sets.at_members(own)), Pooling::sum).operation();
    });
  };
  const auto near = [](const std::vector<float>& expected) {
    return testing::Pointwise(testing::FloatNear(1e-4), expected);
  };
  // Each of the 14 arcs moves a member of every set that holds its tail and not its head.
  EXPECT_THAT(totals(NodeSets::Kind::pairs), near({8, 7, 14 * 4}));
  EXPECT_THAT(totals(NodeSets::Kind::triples), near({0, 14, 4, 2, 14 * 6}));
  EXPECT_THAT(totals(NodeSets::Kind::connected_triples), near({0, 0, 4, 2, 4}));
}

TEST(Walks, GoRoundARingAndSeeOnlyTheRooksCliques) {
  const auto per_graph = [](const std::vector<SmallGraph>& graphs, NodeValue (*seen)(const Walks&)) {
    return Collection(graphs).predict([seen](const Learner& self, const Scope& /*weights*/) {
      const Walks walks(self, {.per_node = 1, .steps = 20, .window = 5});
      return self.readout(sum(walks.at_host(seen(walks))), Pooling::sum).operation();
    });
  };
  // Five walks that never turn back: next to the nodes of 1 and 4 steps ago, and at that of 5 steps ago.
  EXPECT_THAT(per_graph({rings({5})}, [](const Walks& walks) { return walks.encoding(); }),
              ElementsAre(0, 5 * 20, 0, 0, 0, 0, 0, 5 * 17, 5 * 16, 0));
  EXPECT_THAT(per_graph({rings({5})},
                        [](const Walks& walks) {
                          const NodeValue closes = slice(walks.encoding(), 8, 1);
                          return concat(walks.previous(closes), walks.next(closes));
                        }),
              ElementsAre(5 * 15, 5 * 16));
  const auto ends_clique = [](const Walks& walks) {
    const auto next_to = [&](size_t back) { return slice(walks.encoding(), 2 * back - 1, 1); };
    return next_to(2) * next_to(3) * walks.previous(next_to(2));
  };
  EXPECT_THAT(per_graph({rook(), shrikhande()}, ends_clique), ElementsAre(testing::Gt(5), 0));
}

/// For each of `groups` centres that see `seen` other nodes, and each of those: in how many runs it alone
/// drops.
std::vector<std::vector<int>> single_dropouts(size_t groups, size_t seen, size_t runs, double p) {
  Playground ground(share_of(world(), fmt::format("path:n={}", groups * (seen + 1))));
  const std::vector<float> stays = ground.predict([=](const Learner& self, const Scope& /*weights*/) {
    const Learner lanes = self.lanes(runs);
    return lanes.by_lane(lanes.stays(static_cast<float>(p)), runs).operation();
  });
  std::vector<std::vector<int>> counts(groups, std::vector<int>(seen, 0));
  for (size_t i = 0; i < groups * runs; ++i) {
    std::vector<size_t> dropped;
    for (size_t node = 0; node <= seen; ++node) {
      if (stays[(i / runs * (seen + 1) + node) * runs + i % runs] == 0) dropped.push_back(node);
    }
    if (dropped.size() == 1 && dropped[0] < seen) ++counts[i / runs][dropped[0]];
  }
  return counts;
}

TEST(DropoutTheorems, ASingleDropoutIsLikeliestAtOneOverTheNodesSeen) {
  const auto chance = [](double p) {
    double total = 0;
    for (const auto& counts : single_dropouts(200, 8, 200, p))
      total += std::reduce(counts.begin(), counts.end());
    return total / (200 * 8 * 200);
  };
  const double best = chance(1.0 / 9);
  EXPECT_NEAR(best, std::pow(8.0 / 9, 8) / 9, 0.001);
  EXPECT_GT(best, 1 / (9 * std::numbers::e));
  EXPECT_GT(best, std::max(chance(0.7 / 9), chance(1.4 / 9)));
}

TEST(DropoutTheorems, AboutNLogNRunsSeeEverySingleDropout) {
  constexpr size_t groups = 100;
  constexpr double risk = 0.05;
  for (const auto& [seen, runs] : {std::pair<size_t, size_t>{8, 125}, {16, 267}, {41, 766}}) {
    const auto g = static_cast<double>(seen);
    EXPECT_EQ(std::ceil(std::numbers::e * (g + 1) * std::log(g / risk)), runs);
    const auto missing = [g](size_t count) {
      return std::ranges::count_if(single_dropouts(groups, static_cast<size_t>(g), count, 1 / (g + 1)),
                                   [](const auto& counts) { return std::ranges::min(counts) == 0; });
    };
    EXPECT_LT(missing(runs), risk * groups + 3 * std::sqrt(risk * groups));
    EXPECT_GT(missing(runs / 4), 0.8 * groups);
  }
}

TEST(DropoutTheorems, RemovalLetsAMeanTellMultisetsApart) {
  constexpr size_t runs = 40'000;
  for (const auto& [leaves, expected] : {std::pair{2, 3.0 / 16}, {4, 15.0 / 256}}) {
    std::vector<int64_t> ends;
    for (int64_t leaf = 1; leaf <= leaves; ++leaf) ends.insert(ends.end(), {0, leaf});
    Graph star = graph_of(world(), leaves + 1, ends);
    Playground ground(partition_and_distribute(star, {"hash"}), 1);
    for (size_t node = 0; node < ground.share.owned; ++node)
      ground.scene.node_features.values[node] = ground.share.ids[node] % 2 == 0 ? 1 : -1;
    const std::vector<float> means = ground.predict([](const Learner& self, const Scope& /*weights*/) {
      const Learner lanes = self.thinned_lanes(runs, 0.25);
      return lanes.by_lane(mean(lanes.broadcast(lanes.features())), runs).operation();
    });
    // The hub itself stays in three runs of four.
    const auto ones = static_cast<double>(std::count(means.begin(), means.begin() + runs, 1.0F));
    EXPECT_NEAR(ones / (0.75 * runs), expected, 0.007);
  }
}

}  // namespace
}  // namespace lockstep::test
