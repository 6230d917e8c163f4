// The tasks that colour refinement fails, through the command line.
#include <cmath>
#include <set>

#include "experiments/data/generated/hard_graphs.hpp"
#include "experiments/tasks/node_ids.hpp"
#include "partitions/io/npy.hpp"
#include "support/commands.hpp"

namespace lockstep::test {
namespace {

Array<float> predictions(const Folder& folder, const std::string& options) {
  command(
      fmt::format("predict --weights {} --output {} {}", folder.path("w"), folder.path("y.npy"), options));
  return read_npy<float>({}, {folder.path("y.npy")}).values;
}

TEST(BeyondRefinement, TrainedGinGivesOneOutputToEachColour) {
  const Folder folder;
  for (const auto& [task, colours] : std::map<std::string, size_t>{{"limits-1", 4},
                                                                   {"limits-2", 4},
                                                                   {"four-cycles", 1},
                                                                   {"lcc", 1},
                                                                   {"triangles", 1},
                                                                   {"csl", 1},
                                                                   {"rook-shrikhande", 1}}) {
    const std::string data = fmt::format("--data {}:test=1 --partitioner hash", task);
    command(fmt::format("train gin {} --epochs 10 --save {}", data, folder.path("w")));
    const Array<float> outputs = predictions(folder, data);
    const size_t classes = std::map<std::string, size_t>{{"lcc", 1}, {"csl", 8}}[task] + 2;
    std::set<std::vector<float>> rows;
    for (size_t at = 0; at < outputs.size(); at += classes)
      rows.emplace(&outputs[at], &outputs[at] + classes);
    EXPECT_EQ(rows.size(), colours) << task;
  }
}

TEST(BeyondRefinement, GinGuessesCalmlyWhereAllNodesAreAlike) {
  EXPECT_NEAR(command("train gin --epochs 100 --data rook-shrikhande:test=1")["test_metrics"]["loss"],
              std::log(2), 0.05);
}

TEST(BeyondRefinement, DropGinLearnsWhatGinCannot) {
  for (const char* const options : {"limits-1", "limits-2 --drop-mode remove"}) {
    EXPECT_GT(command(fmt::format("train drop-gin --epochs 80 --data {}", options))["test_metric"], 0.95)
        << options;
  }
  EXPECT_EQ(command("train gin --epochs 80 --data limits-1")["test_metric"], 0.5);
}

TEST(BeyondRefinement, SavedWeightsKeepTheirOptionsAndTheSeedKeysTheCoins) {
  const Folder folder;
  const std::string data = "--data communities:n=40,features=4 ";
  command("train drop-sage --runs 3 --augment ids --epochs 1 --head linear " + data + "--save " +
          folder.path("w"));
  const auto bits = [&](const std::string& options) {
    return command(fmt::format("predict --weights {} --output {} {}", folder.path("w"), folder.path("y.npy"),
                               options))["bits"]
        .get<int64_t>();
  };
  EXPECT_EQ(bits(data + "--runs 6"), 2 * bits(data + "--threads 1"));

  command("train drop-gin --epochs 1 --data limits-1 --inputs constant --save " + folder.path("w"));
  const Array<float> first = predictions(folder, "--data ring:n=9");
  EXPECT_EQ(predictions(folder, "--data ring:n=9 --partitioner hash"), first);
  EXPECT_NE(predictions(folder, "--data ring:n=9 --seed 1"), first);
}

TEST(BeyondRefinement, IdsNumberEachGraphOnce) {
  const NodeIds ids(load_dataset({world(), "limits-1:test=2"}).graph);
  for (int64_t graph = 0; graph < 3; ++graph) {
    std::vector<float> found;
    for (int64_t node = 16 * graph; node < 16 * (graph + 1); ++node) found.push_back(16 * ids(node));
    EXPECT_FALSE(std::ranges::is_sorted(found));
    std::ranges::sort(found);
    for (size_t i = 0; i < found.size(); ++i) EXPECT_EQ(found[i], i);
  }
}

TEST(BeyondRefinement, RandomRingsComeInTheirExactProportions) {
  Coins coins(0, 0);
  BallFinder search;
  std::map<std::multiset<size_t>, int> shapes;
  for (int i = 0; i < 6000; ++i) {
    const SmallGraph graph = random_rings(coins, i % 2 == 0);
    std::multiset<size_t> lengths;
    for (uint32_t node = 0; node < graph.size();) node += *lengths.insert(search.find(graph, node).size());
    ++shapes[lengths];
  }
  const std::map<std::multiset<size_t>, int> expected{
      {{4, 12}, 1600}, {{4, 4, 8}, 1200}, {{4, 4, 4, 4}, 200}, {{16}, 2000}, {{8, 8}, 1000}};
  EXPECT_EQ(shapes.size(), expected.size());
  for (const auto& [shape, count] : expected) EXPECT_NEAR(shapes[shape], count, 90);
}

TEST(BeyondRefinement, LabelsCountTheTrianglesOfTheRenumberedGraphs) {
  for (const auto& [task, most] : {std::pair{"lcc:test=1", 2}, {"triangles:test=1", 1}}) {
    const Dataset data = load_dataset({{}, task});
    const auto& ports = data.graph.ports;
    for (int64_t v = 0; v < data.graph.facts.nodes; ++v) {
      ASSERT_EQ(ports.degree(v), 3U);
      int ends = 0;
      for (const GlobalId u : ports.of(v)) {
        for (const GlobalId w : ports.of(v)) ends += static_cast<int>(std::ranges::count(ports.of(u), w));
      }
      EXPECT_EQ(data.labels.values[v], std::min(most, ends / 2));
    }
  }
}

TEST(BeyondRefinement, BadRequestsNameTheirCause) {
  for (const auto& [options, cause] : std::map<std::string, std::string>{
           {"drop-gin --runs 0", "--runs"},
           {"drop-gin --drop-probability 1", "below 1"},
           {"drop-gin --auxiliary-share 1", "below 1"},
           {"drop-gin --drop-mode blnk", "blank"},
           {"drop-gin --runs 65536 --hidden 256 --layers 20", "GB of memory"},
           {"drop-gin --runs 65536 --hidden 256 --layers 20 --drop-mode remove", "GB of memory"},
           {"gin --augment angles", "needs --coordinates"},
           {"gin --augment angles --coordinates 3", "numeric node features"}}) {
    EXPECT_THAT(command_error("train " + options + " --data four-cycles:test=1"), HasSubstr(cause))
        << options;
  }
}

}  // namespace
}  // namespace lockstep::test
