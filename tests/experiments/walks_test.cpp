// The designed walkers against closed forms, DeepWalk on their walks, and what agents learn.
#include "partitions/io/npy.hpp"
#include "runtime/kernels/skip_gram.hpp"
#include "support/commands.hpp"

namespace lockstep::test {
namespace {

using testing::DoubleNear;
using testing::ElementsAre;
using testing::FloatNear;
using testing::Pointwise;

Json walk(const std::string& words) { return command("walk " + words + " --partitioner hash"); }

template <class T>
Array<T> array_in(const std::string& path) {
  return read_npy<T>(Communicator(), {path}).values;
}

TEST(Walkers, TakeTheTimesThatTheoryGives) {
  const double harmonic_7 = 363.0 / 140;
  for (const auto& [words, expected] : std::vector<std::pair<std::string, double>>{
           {"ring:n=9", 9.0 * 8 / 2},
           {"complete:n=8", 7 * harmonic_7},
           {"ring:n=10 --target 3", 3 * 7},
           {"path:n=7 --target 6", 6 * 6},
           {"complete:n=8 --target 1", 7},
           {"grid:rows=3,cols=3 --source 4 --target 4", 2.0 * 12 / 4},  // a return takes 2 m / degree
           {"complete:n=8 --target 1 --walker non-backtracking", 1 + 6.0 / 7 * 6},
           {"ring:n=10 --target 3 --walker node2vec:p=2,q=2", 3 * 7}}) {
    const Json result = walk(words + " --walks 4000");
    const Json& time = result.contains("cover_time") ? result["cover_time"] : result["hitting_time"];
    EXPECT_NEAR(time["mean"], expected, 4 * time["standard_error"].get<double>()) << words;
    EXPECT_LT(time["standard_error"], 0.02 * expected) << words;
  }
}

TEST(Walkers, ThatDoNotBacktrackGoStraightRoundARingAndAreCounted) {
  const Json one = walk("ring:n=16 --walker non-backtracking --walks 1");
  EXPECT_EQ(one["cover_time"]["mean"], 15);
  EXPECT_EQ(one["rounds"], 15);
  EXPECT_EQ(one["messages"], 15);
  EXPECT_EQ(one["bits"], 15 * (1 + 4));
  // Walkers that cross an edge together are one message. They turn at the end of the path.
  const Json crowd = walk("path:n=4 --walker non-backtracking --source 0 --length 6 --walks 8");
  EXPECT_EQ(crowd["messages"], 5);
  EXPECT_EQ(crowd["max_message_bits"], 8 * 3);
  EXPECT_EQ(walk("star:n=4 --walker node2vec --length 2")["set_up"]["bits"], (6 + 9 + 3) * 2);
}

TEST(Walkers, Node2VecWeighsItsExits) {
  // From 0 to 1, the exits lead back, to the common neighbour 2, and outward to 3.
  const Folder folder;
  const std::string graph = folder.write("paw.txt", "0 1\n0 2\n1 2\n1 3\n");
  for (const auto& [p, q] : {std::pair{0.5, 4.0}, {50.0, 0.02}}) {
    walk(fmt::format("{} --walker node2vec:p={},q={} --source 0 --length 3 --walks 20000 --output {}", graph,
                     p, q, folder.path("walks.npy")));
    const Array<int64_t> walks = array_in<int64_t>(folder.path("walks.npy"));
    std::vector<double> shares(4, 0);
    for (size_t i = 0; i < walks.size(); i += 3) shares.at(walks[i + 2]) += walks[i + 1] == 1 ? 1 : 0;
    for (const double all = std::reduce(shares.begin(), shares.end()); double& share : shares) share /= all;
    const double total = 1 / p + 1 + 1 / q;
    EXPECT_THAT(shares, Pointwise(DoubleNear(0.015), {1 / p / total, 0.0, 1 / total, 1 / q / total}));
  }
}

TEST(Walkers, AreTheSameOnAnyLayout) {
  const Folder folder;
  for (const char* const walker :
       {"uniform", "non-backtracking", "node2vec:p=4,q=0.5", "node2vec:q=3 --directed"}) {
    const auto walks = [&](const Communicator& comm, const std::string& layout, const std::string& file) {
      Json result =
          command(fmt::format("walk gnp:n=300,p=0.02 --walker {} --length 12 --walks 20 --output {} {}",
                              walker, folder.path(file), layout),
                  comm);
      for (const char* const key : {"ranks", "threads", "peak_memory_mb", "seconds"}) result.erase(key);
      return std::pair(result, array_in<int64_t>(folder.path(file)));
    };
    const auto alone = walks({}, "--seed 0", fmt::format("{}.npy", world().rank()));
    const Threads threads(2);
    EXPECT_EQ(walks(world(), "--partitioner hash", "hash.npy"), alone) << walker;
    EXPECT_EQ(walks(world(), "--partitioner metis", "metis.npy"), alone) << walker;
  }
}

TEST(Walkers, ThatCannotEndStopAndSayWhy) {
  const Folder folder;
  const std::string apart = folder.write("apart.txt", "0 1\n2 3\n");
  EXPECT_THAT(command_error("walk " + apart + " --max-steps 50", 1),
              HasSubstr("100 of 100 walks did not cover the graph within 50 steps"));
  EXPECT_THAT(command_error("walk " + apart + " --directed --target 3", 1), HasSubstr("no way out"));
  walk(apart + " --directed --length 3 --output " + folder.path("walks.npy"));
  EXPECT_THAT(array_in<int64_t>(folder.path("walks.npy")),
              ElementsAre(0, 1, -1, 1, -1, -1, 2, 3, -1, 3, -1, -1));
}

TEST(Walkers, RefuseBadOptions) {
  EXPECT_THAT(command_error("walk ring:n=5 --walker unifrom"), HasSubstr("uniform"));
  EXPECT_THAT(command_error("walk ring:n=5 --walker node2vec:p=0"), HasSubstr("node2vec:p"));
  EXPECT_THAT(command_error("walk ring:n=5 --target 5"), HasSubstr("target"));
  EXPECT_THAT(command_error("walk ring:n=5 --target 1 --length 3"), HasSubstr("exclude"));
  EXPECT_THAT(command_error("walk ring:n=5 --walks 1000000000000000 --length 3"), HasSubstr("memory"));
}

TEST(AgentNet, LearnsToTellRookFromShrikhande) {
  if (world().size() > 1) GTEST_SKIP();
  EXPECT_EQ(command("train simplified-agentnet --data rook-shrikhande")["test_metric"], 1);
}

TEST(SkipGram, StepsAlongTheGradient) {
  // Scores are 0 for the context and ln 3 for the negative. A negative that is the context is skipped.
  std::vector<float> input{1, 0};
  std::vector<float> contexts{0, 2, std::log(3.0F), 4};
  kernels::skip_gram({input.data(), 1, 2}, {contexts.data(), 2, 2}, std::array<uint32_t, 4>{0, 0, 1, 0}, 2,
                     0.1F);
  EXPECT_THAT(input, Pointwise(FloatNear(1e-6F), {1 - 0.075F * std::log(3.0F), 0.05F * 2 - 0.075F * 4}));
  EXPECT_THAT(contexts, Pointwise(FloatNear(1e-6F), {0.05F, 2.0F, std::log(3.0F) - 0.075F, 4.0F}));
}

std::string deep_walk(const std::string& data, const std::string& output) {
  return fmt::format("embed {} --method deepwalk --output {}", data, output);
}

TEST(DeepWalk, FindsCommunitiesAndGivesTheSameBitsOnAnyLayout) {
  const Folder folder;
  const std::string data =
      "communities:n=1100,classes=4 --dimensions 20 --walks 5 --length 20 --window 4 --lr 0.05";
  const std::string own = folder.path(fmt::format("{}.npy", world().rank()));
  const Json alone = command(deep_walk(data, own), {});
  EXPECT_GT(alone["test_metric"], 0.8);
  EXPECT_EQ(alone["rounds"], 5 * 19);
  const Threads threads(2);
  const Json cut = command(deep_walk(data, folder.path("cut.npy")) + " --partitioner hash");
  EXPECT_EQ(array_in<float>(folder.path("cut.npy")), array_in<float>(own));
  for (const char* const key : {"pairs", "messages", "bits", "collectives"})
    EXPECT_EQ(cut[key], alone[key]) << key;
  EXPECT_NEAR(cut["test_metric"], alone["test_metric"], 0.03);
}

TEST(DeepWalk, TakesTinyGraphsAndRefusesBadOptions) {
  const Folder folder;
  const std::string file = folder.path("vectors.npy");
  EXPECT_EQ(command(deep_walk("path:n=1", file))["pairs"], 0);
  const Json pair = command(deep_walk("path:n=2 --length 3 --window 1 --walks 1", file));
  EXPECT_EQ(pair["pairs"], 2 * 4);
  EXPECT_FALSE(pair.contains("test_metric"));
  EXPECT_THAT(command_error(deep_walk("ring:n=5 --negatives 65", file)), HasSubstr("--negatives"));
  EXPECT_THAT(command_error("embed ring:n=5 --method deepwalks --output " + file), HasSubstr("deepwalk"));
}

TEST(DeepWalk, ReachesThePublishedAccuracyOnCora) {
  const char* const data = std::getenv("LOCKSTEP_DATA");
  if (data == nullptr || world().size() > 2) GTEST_SKIP();
  const Folder folder;
  EXPECT_GE(command(deep_walk(std::string(data) + "/node/cora", folder.path("cora.npy")))["test_metric"],
            0.67);
}

}  // namespace
}  // namespace lockstep::test
