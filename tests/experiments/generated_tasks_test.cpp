// The labels of generated collections, against values worked out in other ways.
#include <set>

#include "experiments/data/generated/collection.hpp"
#include "support/commands.hpp"

namespace lockstep::test {
namespace {

using Matrix = std::vector<std::vector<double>>;

std::vector<Matrix> adjacency_matrices(const Graph& graph) {
  const Array<int64_t>& graph_of = graph.graph_of.values;
  std::vector<Matrix> all(graph.graph_count);
  for (size_t node = 0; node < graph_of.size(); ++node) {
    const auto members = std::ranges::equal_range(graph_of, graph_of[node]);
    std::vector<double>& row = all[graph_of[node]].emplace_back(members.size(), 0);
    for (const GlobalId other : graph.ports.of(node))
      row.at(other - (members.begin() - graph_of.begin())) = 1;
  }
  return all;
}

TEST(GeneratedTasks, AreTheSameOnAnyLayoutAndFollowTheSeed) {
  for (const char* const spec : {"counting:graphs=30,target=all", "properties:graphs=33", "pattern:graphs=7",
                                 "lcc:test=3", "distance-parity:train=5,test=2"}) {
    const uint64_t alone = fingerprint_of(load_dataset({{}, spec}));
    const Threads threads(3);
    EXPECT_EQ(fingerprint_of(load_dataset({world(), spec})), alone) << spec;
    EXPECT_NE(fingerprint_of(load_dataset({.comm = world(), .source = spec, .seed = 1})), alone) << spec;
  }
  EXPECT_EQ(command("info counting:graphs=100")["split"], (Json{{"train", 30}, {"valid", 20}, {"test", 50}}));
  EXPECT_THAT(command_error("info counting:target=star"), HasSubstr("stars"));
  EXPECT_THAT(command_error("info pattern:graphs=1e12"), HasSubstr("GB"));
}

TEST(GeneratedTasks, WithArcsCanBeTakenAsUndirected) {
  const Graph tree = load_dataset({world(), "neighbors-match:depth=1,orders=1", {.undirected = true}}).graph;
  EXPECT_FALSE(tree.facts.directed);
  EXPECT_EQ(tree.facts.links, 2 * 2);
}

TEST(GeneratedTasks, CountSubstructuresAsEnumerationDoes) {
  const Dataset data = load_dataset({{}, "counting:graphs=12,target=all,scaled=no"});
  int64_t index = 0;
  for (const Matrix& a : adjacency_matrices(data.graph)) {
    const size_t n = a.size();
    std::array<double, 4> placements{};
    for (size_t code = 0; code < n * n * n * n; ++code) {
      const std::array at{code % n, code / n % n, code / n / n % n, code / n / n / n};
      const auto [u, v, w, x] = at;
      if (a[u][v] == 0 || u == w || u == x || v == w || v == x || w == x) continue;
      placements[0] += a[v][w] * a[w][u];
      placements[1] += a[v][w] * a[w][u] * a[u][x];
      placements[2] += a[u][w] * a[u][x];
      placements[3] += a[v][w] * a[w][x] * a[x][u];
    }
    EXPECT_THAT(std::vector<double>(data.labels.row(index), data.labels.row(index) + 4),
                testing::ElementsAre(placements[0] / 6 / (n - 3), placements[1] / 2, placements[2] / 6,
                                     placements[3] / 8));
    ++index;
  }
  const Array<float> scaled = load_dataset({{}, "counting:graphs=12"}).labels.values;
  const double mean = std::reduce(scaled.begin(), scaled.end(), 0.0) / 12;
  EXPECT_NEAR(std::inner_product(scaled.begin(), scaled.end(), scaled.begin(), 0.0) - 12 * mean * mean, 11,
              1e-4);
}

/// Whether x I - A is positive definite, by elimination.
bool exceeds_spectrum(double x, Matrix a) {
  for (size_t i = 0; i < a.size(); ++i) a[i][i] -= x;
  for (size_t i = 0; i < a.size(); ++i) {
    if (a[i][i] >= 0) return false;
    for (size_t j = i + 1; j < a.size(); ++j) {
      for (size_t k = i + 1; k < a.size(); ++k) a[j][k] -= a[j][i] * a[i][k] / a[i][i];
    }
  }
  return true;
}

TEST(GeneratedTasks, LabelGraphsWithTheirProperties) {
  const Dataset data = load_dataset({{}, "properties:graphs=220,target=all,scaled=no"});
  std::set<float> answers;
  int64_t index = 0;
  for (const Matrix& a : adjacency_matrices(data.graph)) {
    const size_t n = a.size();
    Matrix distance = a;
    for (size_t i = 0; i < n * n; ++i) distance[i / n][i % n] = i / n == i % n ? 0 : 1 / a[i / n][i % n];
    for (size_t via = 0; via < n; ++via) {
      for (auto& row : distance) {
        for (size_t to = 0; to < n; ++to) row[to] = std::min(row[to], row[via] + distance[via][to]);
      }
    }
    std::set<double> lengths;
    for (const auto& row : distance) lengths.insert(row.begin(), row.end());
    const float* const label = data.labels.row(index);
    EXPECT_EQ(label[0] == 0, lengths.erase(HUGE_VAL) == 1);
    EXPECT_EQ(label[1], *lengths.rbegin());
    EXPECT_TRUE(exceeds_spectrum(label[2] + 1e-4, a) && !exceeds_spectrum(label[2] - 1e-4, a)) << index;
    EXPECT_TRUE(n >= 15 && n <= (*data.split.row(index++) == Role::train ? 24U : 19U));
    answers.insert(label[0]);
  }
  EXPECT_EQ(answers.size(), 2U);
}

TEST(GeneratedTasks, PlantTheSamePatternAtShuffledPlaces) {
  const Dataset data = load_dataset({{}, "pattern:graphs=8,patterns=2"});
  std::vector<std::multiset<std::pair<int64_t, int64_t>>> planted(8);  // feature and inner degree
  const auto in_pattern = [&](size_t node) { return data.labels.values[node] == 1; };
  for (size_t node = 0; node < data.labels.values.size(); ++node) {
    if (!in_pattern(node)) continue;
    planted[data.graph.graph_of.values[node]].emplace(
        data.node_features.categories.values[node],
        std::ranges::count_if(data.graph.ports.of(node), in_pattern));
  }
  EXPECT_EQ(planted[0].size(), 20U);
  EXPECT_NE(planted[0], planted[1]);
  for (size_t graph = 2; graph < 8; ++graph) EXPECT_EQ(planted[graph], planted[graph % 2]);
  EXPECT_LT(std::count(data.labels.values.begin(), data.labels.values.begin() + 20, 1.0F), 20);
}

TEST(GeneratedTasks, TrainOnBatchesOfLabelledNodesWithBalancedClasses) {
  const std::string line =
      "train gcn --data pattern:graphs=14 --layers 2 --hidden 8 --batch-size 4 --epochs ";
  const Json alone = command(line + "2", {});
  EXPECT_NEAR(command(line + "2 --partitioner hash")["losses"][1], alone["losses"][1], 1e-4);
  EXPECT_EQ(alone["metric"], "balanced-accuracy");
  // Without layers that see anything, the best guess is the larger class, or if they count alike a coin.
  const std::string blind =
      "train mlp --data pattern:graphs=14 --inputs constant --norm none --layers 1 --hidden 4 --lr 0.05 "
      "--epochs 60 --select last";
  const Json unweighted = command(blind + " --balance no");
  EXPECT_EQ(unweighted["test_metric"], 0.5);
  EXPECT_GT(unweighted["test_metrics"]["accuracy"], 0.75);
  EXPECT_LT(unweighted["losses"].back(), 0.55);
  EXPECT_NEAR(command(blind)["losses"].back(), std::log(2), 1e-3);
}

TEST(GeneratedTasks, ScoreTheirTrainingLossOnCopiesOnceNormsAreRefreshed) {
  // Without steps the one batch's loss is known; the test graphs are copies of its graphs.
  const std::string line =
      "train smp --data csl:test=1 --readout sum --layers 2 --hidden 4 --lr 0 --epochs 1 --refresh-norms ";
  const Json refreshed = command(line + "yes");
  const double loss = refreshed["losses"][0];
  EXPECT_NEAR(refreshed["test_metrics"]["loss"], loss, 1e-4 * loss);
  EXPECT_GT(std::abs(command(line + "no")["test_metrics"]["loss"].get<double>() - loss), 0.1 * loss);
}

}  // namespace
}  // namespace lockstep::test
