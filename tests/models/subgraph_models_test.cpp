// GNN-AK and PPGN: their values, their gradients, what they separate, and their tasks.
#include <set>

#include "experiments/data/generated/hard_graphs.hpp"
#include "support/commands.hpp"
#include "support/small_models.hpp"

namespace lockstep::test {
namespace {

using testing::HasSubstr;

TEST(SubgraphModels, AreSound) {
  const Settings small{{"layers", "1"}, {"hidden", "3"}, {"hops", "2"}, {"inner-layers", "1"}};
  for (const char* const name : {"gcn-ak", "gin-ak-plus", "pna-ak-plus", "ppgn-ak-plus", "ppgn"}) {
    SCOPED_TRACE(name);
    expect_sound(code_of(name, small, Subject::graph));
  }
  for (const char* const sampler : {"random", "farthest", "set-cover"}) {
    SCOPED_TRACE(sampler);
    expect_sound(code_of("gcn-ak-plus", Settings{{"roots", sampler}, {"cover", "1"}}.fill_from(small)));
  }
}

TEST(GinAkPlus, GivesTheEncodingsWorkedOutByHand) {
  Playground ground(share_of(world(), "path:n=4"), 1);
  ground.shape.edge_features = 0;
  for (size_t node = 0; node < ground.share.owned; ++node)
    ground.scene.node_features.values[node] = static_cast<float>(ground.share.ids[node] + 1);
  const ForwardCode code = code_of("gin-ak-plus", {{"layers", "1"},
                                                   {"hops", "1"},
                                                   {"head", "none"},
                                                   {"norm", "none"},
                                                   {"encoder", "no"},
                                                   {"dropout", "0"}});
  ground.predict(code);

  // A copy of u ends as 2 x(u) + its neighbours' x in the subgraph + 10 d. All gates are 1/2, but that of the
  // subgraph at distance 1 is 3/4. Matrices have a row for each input.
  std::vector<float> distances(17, 0);
  distances.back() = 10;
  const std::map<std::string, std::vector<float>> leading_values{
      {"convs.0.distances.weight", distances},          {"convs.0.kernel.convs.0.nn.lins.0.weight", {1}},
      {"convs.0.kernel.convs.0.nn.lins.1.weight", {1}}, {"convs.0.centroid.lin.weight", {1, 1}},
      {"convs.0.subgraph.lin.weight", {1, 1}},          {"convs.0.subgraph.gate.weight", {0, std::log(3.0F)}},
      {"convs.0.context.lin.weight", {1, 1}},           {"convs.0.fuse.weight", {1, 0, 0, 0, 1, 0, 0, 0, 1}}};
  std::ranges::fill(ground.weights.values, 0);
  for (const Weights::Tensor& tensor : ground.weights.tensors()) {
    if (leading_values.contains(tensor.name))
      std::ranges::copy(leading_values.at(tensor.name), &ground.weights.values[tensor.offset]);
  }
  EXPECT_LT(relative_difference(ground.predict(code), {2, 13.25, 9, 4, 28, 20, 6, 34.5, 25, 5.5, 20.5, 16}),
            1e-6);
}

/// How many different outputs, bit for bit, the nodes of the two graphs get when they are renumbered at
/// random.
size_t kinds_of_node(const std::string& model, const SmallGraph& first, const SmallGraph& second) {
  const Permutation shuffled(3, 2 * first.size());
  std::vector<int64_t> ends;
  first.for_each_edge([&](uint32_t u, uint32_t v) { append(ends, std::array{shuffled(u), shuffled(v)}); });
  second.for_each_edge([&](uint32_t u, uint32_t v) {
    append(ends, std::array{shuffled(first.size() + u), shuffled(first.size() + v)});
  });
  Graph graph = graph_of(world(), 2 * first.size(), ends);
  Playground ground(partition_and_distribute(graph, {"hash"}), 0);
  ground.shape.edge_features = 0;
  for (size_t node = 0; node < ground.share.owned; ++node) {
    const uint64_t which = shuffled.inverse(ground.share.ids[node]) / first.size();
    ground.scene.graph_of[node] = {static_cast<int>(which) % world().size(), which};
  }
  const std::vector<float> outputs =
      ground.predict(code_of(model, {{"hops", "1"}, {"hidden", "20"}, {"dropout", "0"}}));
  std::set<std::array<float, 3>> kinds;
  for (size_t at = 0; at < outputs.size(); at += 3)
    kinds.insert({outputs[at], outputs[at + 1], outputs[at + 2]});
  return kinds.size();
}

TEST(SubgraphModels, SeparateWhatTheoryAllowsAndNothingElse) {
  for (const std::string name : {"gin", "gcn-ak", "gcn-ak-plus", "gin-ak", "gin-ak-plus", "pna-ak",
                                 "pna-ak-plus", "ppgn", "ppgn-ak", "ppgn-ak-plus"}) {
    SCOPED_TRACE(name);
    EXPECT_EQ(kinds_of_node(name, rings({3, 3}), rings({6})), name == "gin" ? 1U : 2U);
    EXPECT_EQ(kinds_of_node(name, rings({4, 4}), rings({8})), name == "ppgn" ? 2U : 1U);
    EXPECT_EQ(kinds_of_node(name, rook(), shrikhande()), name.starts_with("ppgn-ak") ? 2U : 1U);
  }
}

TEST(SubgraphModels, TakeEqualStepsAcrossACuttingPartition) {
  for (const char* const model : {"gin-ak-plus --cover 2", "ppgn-ak-plus", "ppgn"}) {
    const std::string line = fmt::format(
        "train {} --data counting:graphs=30 --layers 2 --hidden 8 --epochs 2 --batch-size 5 --optimiser sgd",
        model);
    const Json whole = command(line, {});
    const Json cut = command(line + " --partitioner hash");
    EXPECT_LT(relative_difference(cut["losses"], whole["losses"]), 1e-4) << model;
    for (const char* const field : {"rounds", "messages", "bits", "collectives", "set_up"})
      EXPECT_EQ(cut.at(field), whole.at(field)) << model << ' ' << field;
  }
}

TEST(SubgraphModels, RefuseWhatCannotFitOrMakesNoSense) {
  const auto refusal = [](const std::string& rest) { return command_error("train " + rest); };
  EXPECT_THAT(refusal("gin-ak-plus --hops 3 --task link --data star:n=100000"),
              HasSubstr("rows for the 3-hop subgraphs, would need about"));
  EXPECT_THAT(refusal("ppgn --task link --data ring:n=100000"),
              HasSubstr("1e+10 rows for the nodes' pairs, would need about"));
  EXPECT_THAT(refusal("gin-ak --data counting:graphs=10 --hops 0"), HasSubstr("--hops"));
  EXPECT_THAT(refusal("gin-ak --data counting:graphs=10 --roots best"), HasSubstr("set-cover"));
  EXPECT_THAT(refusal("ppgn --data counting:graphs=10 --augment ports"), HasSubstr("PPGN sends none"));
  EXPECT_THAT(refusal("gin --data identify:data=ring:n=5"), HasSubstr("is one graph"));
  EXPECT_THAT(refusal("gin --data pairs:data=counting:graphs=21"), HasSubstr("whole pairs"));
}

TEST(Identify, TestsOnRenumberedCopies) {
  const Folder folder;
  // A hexagon and two triangles.
  const std::string data = " --epochs 40 --data identify:data=" + folder.write("two.g6", "EhEG\nEwCW\n");
  EXPECT_EQ(command("train gin" + data)["test_metric"], 0.5);
  EXPECT_EQ(command("train gin-ak --hops 1" + data)["test_metric"], 1);
}

TEST(GinAk, TestsAsItTrainedWhenAllNodesStartAlike) {
  if (world().size() > 1) GTEST_SKIP();
  EXPECT_EQ(command("train gin-ak --data four-cycles --epochs 60")["test_metric"], 1);
}

TEST(Pairs, OfExpAreSeparatedOnlyWithSubgraphs) {
  const char* const folder = std::getenv("LOCKSTEP_DATA");
  if (folder == nullptr) GTEST_SKIP() << "LOCKSTEP_DATA is not set";
  const std::string rest = fmt::format(
      " --epochs 2 --layers 3 --hidden 16 --lr 0.003 --batch-size 12 --data pairs:data={}/expressivity/EXP",
      folder);
  EXPECT_EQ(command("train gin" + rest)["test_metric"], 0.5);
  EXPECT_EQ(command("train gin-ak-plus" + rest)["test_metric"], 1);
}

}  // namespace
}  // namespace lockstep::test
