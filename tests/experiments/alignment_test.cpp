// The tasks, models and metric of docs/alignment.md. Labels are checked against what the features imply.
#include <complex>
#include <set>

#include "experiments/training/metrics.hpp"
#include "models/learned/stack.hpp"
#include "models/learned/trial.hpp"
#include "runtime/learned/gathering.hpp"
#include "support/commands.hpp"

namespace lockstep::test {
namespace {

using testing::ElementsAre;

/// A generated task, whole on each rank.
struct Whole {
  explicit Whole(const std::string& spec) : data(load_dataset({{}, spec})) {}

  std::vector<int64_t> nodes_of(int64_t graph) const {
    const Array<int64_t>& graph_of = data.graph.graph_of.values;
    const auto members = std::ranges::equal_range(graph_of, graph);
    std::vector<int64_t> nodes(members.size());
    std::iota(nodes.begin(), nodes.end(), members.begin() - graph_of.begin());
    return nodes;
  }
  float feature(int64_t node, size_t column) const { return data.node_features.numbers.row(node)[column]; }
  /// Undoes the standardising of a whole number from 0 to `most`.
  int64_t number(int64_t node, size_t column, double most) const {
    return std::lround(feature(node, column) * std::sqrt(((most + 1) * (most + 1) - 1) / 12) + most / 2);
  }
  int64_t distance(int64_t u, int64_t v, size_t columns, double most) const {
    int64_t sum = 0;
    for (size_t column = 0; column < columns; ++column)
      sum += std::abs(number(u, column, most) - number(v, column, most));
    return sum;
  }
  const float* edge_features(size_t port) const {
    return data.edge_features.numbers.row(static_cast<int64_t>(data.graph.ports.weights[port]));
  }
  float label(int64_t example) const { return *data.labels.row(example); }

  Dataset data;
};

TEST(Reasoning, TreasuresAreLabelledWithTheirDifferenceAndFurthestColours) {
  const Whole values("value-difference:objects=25,values=100,train=10,valid=0,test=10");
  const Whole pairs("furthest-pair:objects=25,train=10,valid=0,test=10");
  EXPECT_EQ(pairs.data.graph.facts.links, 20 * 25 * 24 / 2);
  for (int64_t graph = 0; graph < 20; ++graph) {
    int64_t difference = 0;
    std::array<int64_t, 3> furthest{};  // a distance, the higher colour and the lower
    for (const int64_t u : pairs.nodes_of(graph)) {
      for (const int64_t v : pairs.nodes_of(graph)) {
        difference = std::max(difference, values.number(u, 8, 100) - values.number(v, 8, 100));
        const Array<int64_t>& colours = pairs.data.node_features.categories.values;
        furthest = std::max(furthest, {pairs.distance(u, v, 8, 20), colours[u], colours[v]});
      }
    }
    EXPECT_EQ(values.label(graph), difference);
    EXPECT_EQ(pairs.label(graph), (std::array{0, 1, 3, 6, 10, 15}.at(furthest[1]) + furthest[2]));
  }
}

TEST(Reasoning, MonsterTrainersCostWhatTheBestOfAllPathsDoes) {
  const Whole task("monster-trainer:objects=11,side=11,least-hops=3,most-hops=7,train=10,valid=0,test=10");
  for (int64_t graph = 0; graph < 20; ++graph) {
    std::vector<int64_t> by_level = task.nodes_of(graph);
    std::ranges::sort(by_level, {}, [&](int64_t node) { return task.feature(node, 3); });
    const int64_t target = task.number(by_level[0], 2, 10);
    std::pair<int64_t, int64_t> best{INT64_MAX, 0};
    for (uint32_t stops = 1U << target; stops < 2U << target; stops += 2) {
      int64_t cost = 0;
      for (int64_t at = 0, next = 1; next <= target; ++next) {
        if ((stops >> next) % 2 == 0) continue;
        cost += (next - at) * task.distance(by_level[at], by_level[next], 2, 10);
        at = next;
      }
      best = std::min(best, {cost, std::popcount(stops)});
    }
    EXPECT_EQ(task.label(graph), best.first);
    EXPECT_EQ(best.second, 3 + graph % 5);
  }
}

TEST(Reasoning, HalfOfTheSetsHaveASubsetThatSumsToZero) {
  const Whole task("subset-sum:range=200,train=20,valid=0,test=20");
  for (int64_t graph = 0; graph < 40; ++graph) {
    std::set<int64_t> sums;
    for (const int64_t node : task.nodes_of(graph)) {
      const int64_t number = task.number(node, 0, 400) - 200;
      for (const int64_t sum : std::set(sums)) sums.insert(sum + number);
      sums.insert(number);
    }
    EXPECT_EQ(task.label(graph), sums.count(0));
    EXPECT_EQ(task.label(graph), graph % 2);
  }
}

TEST(Extrapolation, RoutesAreShortestAndHaveAtMostThreeEdges) {
  for (const char* const family :
       {"general", "expander", "complete", "tree", "regular", "ladder", "cycle", "path"}) {
    const Whole task(fmt::format("route-length:family={},train=9,valid=0,test=2,test-n=20", family));
    const Ports<GlobalId>& ports = task.data.graph.ports;
    std::vector<double> distances(task.data.graph.facts.nodes);
    for (size_t node = 0; node < distances.size(); ++node)
      distances[node] = task.feature(static_cast<int64_t>(node), 1) == 1 ? 0 : HUGE_VAL;
    for (int round = 1; round <= 40; ++round) {
      const std::vector<double> before = distances;
      for (size_t node = 0; node < distances.size(); ++node) {
        for (size_t port = ports.offsets[node]; port < ports.offsets[node + 1]; ++port)
          distances[node] =
              std::min(distances[node], before[ports.neighbours[port]] + *task.edge_features(port));
        if (round < 3 || task.feature(static_cast<int64_t>(node), 2) == 0) continue;
        ASSERT_NEAR(distances[node], task.label(task.data.graph.graph_of.values[node]), 1e-5) << family;
      }
    }
    EXPECT_LT(std::ranges::max(distances), HUGE_VAL) << family;
  }
}

TEST(Extrapolation, TheForcesOnABodysArcsAddUpToItsChangeOfVelocity) {
  for (const bool close : {true, false}) {
    const Whole task(
        fmt::format("n-body:force=yes,train=5,valid=0,test=5,shift={}", close ? "distance" : "mass"));
    const Ports<GlobalId>& ports = task.data.graph.ports;
    const auto vector = [](const float* row) { return std::complex<double>(row[0], row[1]); };
    const auto place = [&](int64_t node) {
      return 100.0 * vector(task.data.node_features.numbers.row(node) + 1);
    };
    for (int64_t node = 0; node < 30; ++node) {
      std::complex<double> velocity = vector(task.data.node_features.numbers.row(node) + 3);
      for (size_t port = ports.offsets[node]; port < ports.offsets[node + 1]; ++port) {
        if (ports.direction(port) != Direction::in) continue;
        const std::complex<double> force = vector(task.edge_features(port));
        const std::complex<double> offset = place(ports.neighbours[port]) - place(node);
        const double strength =
            1e3 * task.feature(ports.neighbours[port], 0) / std::pow(std::max(1.0, abs(offset)), 3);
        EXPECT_LT(abs(force - strength * offset), 1e-3 * abs(force));
        EXPECT_TRUE(close && node < 15 ? abs(offset) < 20 : abs(offset) > 30);
        velocity += 0.1 * force;
      }
      EXPECT_LT(abs(velocity - vector(task.data.labels.row(node))), 1e-4);
    }
    EXPECT_EQ(std::max({task.feature(0, 0), task.feature(1, 0), task.feature(2, 0)}), close ? 1 : 2);
  }
}

TEST(Extrapolation, RaysLeaveTheTrainingRegionAtTheirTenthPoint) {
  const Whole cosine("function:target=cosine,rays=yes,test=200,valid=0,train=1");
  EXPECT_NEAR(std::max(std::abs(cosine.feature(109, 0)), std::abs(cosine.feature(109, 1))), std::numbers::pi,
              1e-6);
  EXPECT_NEAR(
      cosine.label(7),
      std::cos(std::numbers::pi * cosine.feature(7, 0)) + std::cos(std::numbers::pi * cosine.feature(7, 1)),
      1e-5);
  for (const auto& [target, growth] : {std::pair{"linear", 4}, {"quadratic", 16}, {"sqrt", 2}, {"l1", 4}}) {
    const Whole task(fmt::format("function:target={},rays=yes,test=200,valid=0,train=1", target));
    EXPECT_NEAR(task.label(139) / task.label(109), growth, 1e-4) << target;
    EXPECT_NE(task.label(9), task.label(109));
  }
}

TEST(Extrapolation, LargestDegreeCarriesOverWithMaxAndNotWithSum) {
  const std::string line =
      "train mpnn --data largest-degree:n=6,test-n=20,train=160,valid=9,test=9 --hidden 8 --epochs 60 --lr "
      "0.01";
  const double aligned = command(line, {})["test_metric"];
  EXPECT_LT(aligned, 1);
  EXPECT_GT(command(line + " --readout sum", {})["test_metric"], 10);
}

TEST(Studies, TrainAlikeOnAnyLayout) {
  for (const char* const run :
       {"flat-mlp --data value-difference:", "sorted-mlp --head per-layer --data monster-trainer:objects=4,",
        "nes --data subset-sum:objects=4,", "mpnn --data furthest-pair:objects=4,",
        "mpnn --data route-length:test-n=5,", "mpnn --data n-body:force=yes,", "mlp --data function:"}) {
    const std::string line =
        fmt::format("train {}train=16,valid=2,test=2 --epochs 2 --batch-size 8 --hidden 8", run);
    const Json alone = command(line, {});
    const Threads threads(2);
    const Json cut = command(line + " --partitioner hash");
    EXPECT_LT(relative_difference(cut["losses"], alone["losses"]), 1e-4) << run;
    EXPECT_EQ(cut["bits"], alone["bits"]) << run;
  }
}

TEST(Studies, KeepTheirHeldOutExamplesAsTheTrainingSetGrows) {
  const Array<float> few = Whole("furthest-pair:train=3,valid=2,test=2").data.node_features.numbers.values;
  const Whole many("furthest-pair:train=9,valid=2,test=2");
  EXPECT_TRUE(std::equal(few.begin(), few.end(), many.data.node_features.numbers.values.begin()));
  EXPECT_THAT(std::span(many.data.split.values).first(5),
              ElementsAre(Role::test, Role::test, Role::valid, Role::valid, Role::train));
}

TEST(Studies, RefuseWhatTheyCannotDo) {
  const std::string few = "train=4,valid=0,test=2";
  EXPECT_THAT(command_error("train nes --data furthest-pair:objects=11," + few),
              HasSubstr("at most 10 nodes"));
  EXPECT_THAT(command_error("train flat-mlp --partitioner hash --data largest-degree:" + few),
              HasSubstr("exactly"));
  EXPECT_THAT(command_error("train sorted-mlp --data n-body:" + few), HasSubstr("whole graphs"));
  EXPECT_THAT(command_error("train sorted-mlp --sort-by 1 --data subset-sum:" + few),
              HasSubstr("from 0 to 0"));
  EXPECT_THAT(command_error("info monster-trainer:most-hops=7"), HasSubstr("from 1 to 6"));
  EXPECT_THAT(command_error("train nes --norm batch --data subset-sum:" + few), HasSubstr("batch norm"));
  EXPECT_THAT(command_error("info route-length:train=1e7,n=1000"), HasSubstr("GB"));
}

TEST(Gathering, BringsAGraphToOneNodeInOneCollective) {
  Playground ground(share_of(world(), "path:n=10"), 2);
  for (size_t node = 0; node < ground.share.owned; ++node) {
    const int64_t id = ground.share.ids[node];
    ground.scene.node_features.values[2 * node] = static_cast<float>(10 - id);
    ground.scene.node_features.values[2 * node + 1] = static_cast<float>(id % 2);
  }
  const auto first_graph = [&](bool sorted) {
    std::vector<float> rows = ground.predict([sorted](const Learner& self, const Scope&) {
      const NodeValue all = gathered(self, self.features(), 5);
      return (sorted ? sorted_runs(all, 5, 1) : all).operation();
    });
    rows.resize(10);
    return rows;
  };
  EXPECT_THAT(first_graph(false), ElementsAre(10, 0, 9, 1, 8, 0, 7, 1, 6, 0));
  EXPECT_THAT(first_graph(true), ElementsAre(6, 0, 8, 0, 10, 0, 7, 1, 9, 1));
  for (const char* const model : {"flat-mlp", "sorted-mlp", "nes"}) {
    Playground fresh(share_of(world(), "path:n=10"));
    const ForwardCode code = code_of(
        model, {{"objects", "5"}, {"layers", "1"}, {"norm", "none"}, {"activation", "tanh"}}, Subject::graph);
    EXPECT_EQ(fresh.ledger(code).rounds, 0) << model;
    EXPECT_EQ(fresh.ledger(code).collectives, 1) << model;
    Differentiator differentiator = fresh.differentiator(code, {.training = true});
    EXPECT_LT(check_gradient(fresh, differentiator).value, 0.01) << model;
  }
}

TEST(Gathering, TheLeastOfAGraphsValuesIsAReadout) {
  Playground ground(share_of(world(), "path:n=10"), 1);
  const std::vector<float> values =
      ground.predict([](const Learner& self, const Scope&) { return self.features().operation(); });
  Settings settings{{"readout", "min"}};
  fill_defaults(settings, Registry<Model>::get("mlp"), Subject::graph);
  EXPECT_THAT(
      ground.predict([&](const Learner& self, const Scope& weights) {
        return Stack(self, weights, settings, Subject::graph, 1).readout(self.features()).operation();
      }),
      ElementsAre(std::ranges::min(std::span(values).first(5)), std::ranges::min(std::span(values).last(5))));
}

TEST(Mape, IsTheMeanRelativeLengthOfTheErrors) {
  Scores scores(world(), Objective::regression, 2);
  const std::array<std::array<float, 4>, 3> rows{{{3, 5, 3, 4}, {1, 1, 0, 0}, {-3, 7, -2, NAN}}};
  for (size_t i = world().rank(); i < rows.size(); i += world().size())
    scores.add(rows.at(i).data(), std::span(rows.at(i)).last(2));
  EXPECT_NEAR(scores.metric("mape"), (20.0 + 50.0) / 2, 1e-9);
}

}  // namespace
}  // namespace lockstep::test
