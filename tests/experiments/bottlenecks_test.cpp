// NeighborsMatch, training on a rewired graph, and the diagnosis.
#include <set>

#include "experiments/training/model_on_data.hpp"
#include "partitions/io/npy.hpp"
#include "support/commands.hpp"

namespace lockstep::test {
namespace {

using testing::DoubleNear;
using testing::ElementsAre;
using testing::Pointwise;

using Numbers = std::vector<double>;

/// A generated example: the two categories of each node but the target, and the target's key and label.
struct Example {
  std::multiset<std::pair<int64_t, int64_t>> others;
  int64_t key = 0;
  int64_t label = 0;
  size_t target = 0;
};

std::vector<Example> examples_of(const Dataset& data) {
  std::vector<Example> examples(data.graph.graph_count);
  for (size_t node = 0; node < data.labels.values.size(); ++node) {
    Example& example = examples[data.graph.graph_of.values[node]];
    const int64_t* const categories = data.node_features.categories.row(node);
    if (std::isnan(data.labels.values[node])) {
      example.others.emplace(categories[0], categories[1]);
    } else {
      example = {example.others, categories[0], static_cast<int64_t>(data.labels.values[node]), node};
    }
  }
  return examples;
}

TEST(NeighborsMatch, AsksEveryQuestionOnceOnTheSmallTree) {
  const Dataset data = load_dataset({{}, "neighbors-match:depth=2"});
  EXPECT_EQ(data.graph.facts.links, 96 * 6);
  std::set<std::pair<decltype(Example::others), int64_t>> distinct;
  std::map<int64_t, int> tested;
  for (const Example& example : examples_of(data)) {
    EXPECT_EQ(example.others.count({example.key, example.label + 1}), 1U);
    EXPECT_EQ(example.others.count({0, 0}), 2U);
    const Ports<GlobalId>& ports = data.graph.ports;
    EXPECT_THAT(
        std::span(ports.directions).subspan(ports.offsets[example.target], ports.degree(example.target)),
        ElementsAre(Direction::in, Direction::in));
    distinct.emplace(example.others, example.key);
    tested[example.label] += data.split.values[example.target] == Role::test ? 1 : 0;
  }
  EXPECT_EQ(distinct.size(), 96U);
  for (const auto& [label, count] : tested) EXPECT_NEAR(count, 24 / 5.0, 1) << label;
}

TEST(NeighborsMatch, AsksForTheKeysHolderOnAGraph) {
  const Dataset data = load_dataset({{}, "neighbors-match:graph=cliques,orders=3"});
  EXPECT_EQ(data.graph.facts.links, 27 * 137);
  for (const Example& example : examples_of(data)) {
    EXPECT_EQ(example.others.count({example.key, example.label}), 1U);
    EXPECT_EQ(std::ranges::count(example.others, 0, &std::pair<int64_t, int64_t>::first), 20);
    EXPECT_EQ(data.node_features.categories.row(example.target)[1], 29);
  }
  for (const char* const spec :
       {"neighbors-match:depth=5,orders=2", "neighbors-match:graph=cliques,orders=3"})
    EXPECT_EQ(fingerprint_of(load_dataset({world(), spec})), fingerprint_of(load_dataset({{}, spec})));
  EXPECT_THAT(command_error("info neighbors-match:graph=ring:n=9"), HasSubstr("too few for 9 keys"));
  EXPECT_THAT(command_error("info neighbors-match:graph=cliques,depth=2"), HasSubstr("either"));
  EXPECT_THAT(command_error("info neighbors-match:depth=2,orders=25"), HasSubstr("24"));
}

TEST(NeighborsMatch, IsFittedOnlyByAModelThatReachesTheLeaves) {
  const Folder folder;
  const auto diagnosis = [&](const std::string& options) {
    const std::string data = " --data neighbors-match:depth=2";
    world().on_root(
        [&] { command("train gcn " + options + " --save " + folder.path("weights") + data, {}); });
    return command("diagnose --weights " + folder.path("weights") + data);
  };
  const Json deep = diagnosis("--layers 3");
  EXPECT_EQ(deep["train_metric"], 1);
  EXPECT_EQ(deep["nodes_beyond_radius"], 0);
  EXPECT_EQ(deep["nodes_by_hops"], Numbers({1, 2, 4}));
  const Json shallow = diagnosis("--layers 1 --epochs 100");
  EXPECT_LT(shallow["train_metric"], 0.4);
  EXPECT_NEAR(shallow["nodes_beyond_radius"], 4.0 / 7, 1e-12);
  EXPECT_EQ(shallow["sensitivity_beyond"], 0);
  EXPECT_GT(diagnosis("--layers 1 --fully-adjacent yes --epochs 1")["sensitivity_beyond"], 0);
}

TEST(RewiredInput, GivesAddedEdgesATypeOfTheirOwn) {
  for (const bool typed : {false, true}) {
    // An edge of the path has the type 5 or 6 and the number 1 more than its lower end.
    Dataset data = load_dataset({world(), "path:n=12"});
    const Ranges nodes = data.graph.nodes;
    data.labels = {nodes, 1, Array<float>(nodes.count(), 0.5F)};
    if (typed) {
      data.graph.facts.weighted = true;
      data.edge_features = {{nodes, 1, {}}, {nodes, 1, {}}};
      for (size_t row = 0; row < nodes.count(); ++row) {
        const GlobalId id = data.graph.id(row);
        data.edge_features.categories.values.push_back(5 + id % 2);
        data.edge_features.numbers.values.push_back(static_cast<float>(id + 1));
        for (const GlobalId other : data.graph.ports.of(row))
          data.graph.ports.weights.push_back(static_cast<double>(std::min(id, other)));
      }
    }
    ModelOnData model = ModelOnData::to_train(
        std::move(data), {{"model", "rgcn"}, {"rewire", "fosr"}, {"rewire-steps", "4"}}, {"hash"});
    const Share& share = model.task().share();
    EXPECT_EQ(share.facts.links, 15);
    EXPECT_EQ(model.task().shape().edge_types, typed ? 3U : 2U);
    model.task().for_each_scene(Coverage::everything, [&](Scene& scene) {
      std::vector<float> expected;
      for (size_t node = 0; node < share.owned; ++node) {
        for (const LocalId other : share.ports.of(node)) {
          const int64_t lower = std::min(share.ids[node], share.ids[other]);
          const auto kept = static_cast<float>(std::abs(share.ids[node] - share.ids[other]) == 1);
          const auto odd = static_cast<float>(lower % 2);
          append(expected, typed ? std::vector{kept * (1 - odd), kept * odd, 1 - kept,
                                               kept * static_cast<float>(lower + 1)}
                                 : std::vector{kept, 1 - kept});
        }
      }
      EXPECT_THAT(scene.port_features.values, testing::ElementsAreArray(expected));
    });
  }
}

TEST(RewiredInput, IsRewiredAlikeForPredictions) {
  const Folder folder;
  const std::string line = "train rgin --data csl --seed 3 --layers 2 --hidden 8 --epochs 1";
  const Json rewired = command(line + " --rewire fosr --rewire-steps 5");
  const int64_t graphs = command("info csl")["graphs"];
  EXPECT_EQ(rewired["messages"], 2 * 2 * graphs * (82 + 5));
  EXPECT_GT(rewired["set_up"]["collectives"], 0);
  EXPECT_NEAR(command(line + " --rewire fosr --rewire-steps 5 --partitioner hash")["losses"][0],
              rewired["losses"][0], 1e-4);

  command("train rgcn --data communities:n=40 --inputs constant --seed 3 --epochs 1 --rewire fosr --save " +
          folder.path("weights"));
  const auto predictions = [&](const std::string& options) {
    command(fmt::format("predict --data path:n=30 --weights {} --output {} {}", folder.path("weights"),
                        folder.path("y.npy"), options));
    const Array<float> values = read_npy<float>({}, {folder.path("y.npy")}).values;
    return Numbers(values.begin(), values.end());
  };
  const Numbers first = predictions("--seed 3");
  EXPECT_THAT(predictions("--seed 4 --partitioner hash"), Pointwise(DoubleNear(1e-5), first));
  EXPECT_GT(std::set(first.begin(), first.end()).size(),
            first.size() / 30);  // without added edges all are alike
  EXPECT_THAT(command_error(line + " --rewire fsor"), HasSubstr("fosr"));
  EXPECT_THAT(command_error("train gcn --data neighbors-match:depth=2 --rewire fosr"), HasSubstr("directed"));
}

TEST(RewiredInput, CountsAddedEdgesAmongThePorts) {
  // These graphs are 4-regular.
  const std::string line =
      "train mpnn --data csl --aggregation ports --layers 1 --hidden 4 --epochs 0 --rewire ";
  const auto parameters = [&](const std::string& rest) { return command(line + rest)["parameters"]; };
  EXPECT_EQ(parameters("none"), parameters("none --ports 4"));
  EXPECT_EQ(parameters("fosr --rewire-steps 1"), parameters("fosr --rewire-steps 1 --ports 5"));
}

TEST(RewiredInput, KeepsItsEdgeTypesInSamples) {
  const std::string line = "train rgcn --data communities:n=60 --rewire fosr --dropout 0 --epochs 2";
  EXPECT_NEAR(command(line + " --sample clusters:parts=1")["losses"][1], command(line)["losses"][1], 1e-4);
}

/// Saves a GCN whose every weight is 1 and every bias 0.
std::string save_plain_gcn(const Folder& folder, const std::string& data, const std::string& layers) {
  const Settings given{{"model", "gcn"}, {"layers", layers}, {"hidden", "1"}, {"inputs", "constant"}};
  Dataset labelled = load_dataset({world(), data});
  const Ranges nodes = labelled.graph.nodes;
  labelled.labels = {nodes, 1, Array<float>(nodes.count(), 0.5F)};
  ModelOnData model = ModelOnData::to_train(std::move(labelled), given, {});
  Weights& weights = model.network().weights;
  for (const Weights::Tensor& tensor : weights.tensors())
    weights.values[tensor.offset] = tensor.name.ends_with("bias") ? 0 : 1;
  model.network().saved().write(world(), folder.path("gcn"));
  return " --weights " + folder.path("gcn");
}

TEST(Diagnosis, MatchesValuesWorkedOutByHand) {
  const Folder folder;
  // On a ring a layer is the mean of three, so two give the weights 1, 2, 3, 2, 1 over 9.
  const std::string two_layers = "diagnose --partitioner hash" + save_plain_gcn(folder, "ring:n=12", "2");
  const Json ring = command(two_layers + " --data ring:n=12");
  EXPECT_EQ(ring["radius"], 2);
  EXPECT_EQ(ring["nodes_by_hops"], Numbers({1, 2, 2}));
  EXPECT_NEAR(ring["nodes_beyond_radius"], 7.0 / 12, 1e-12);
  EXPECT_THAT(Numbers(ring["sensitivity_by_hops"]), Pointwise(DoubleNear(1e-6), {3 / 9.0, 2 / 9.0, 1 / 9.0}));
  EXPECT_THAT(Numbers(ring["dirichlet_energy"]), Pointwise(DoubleNear(1e-9), {0, 0, 0}));
  // Fewer probes stand for the others.
  EXPECT_EQ(command(two_layers + " --data ring:n=12 --probes 3")["nodes_by_hops"], ring["nodes_by_hops"]);

  // A star with four leaves: the first layer gives the hub 1/5 + 4 s and a leaf 1/2 + s, for s = 1 /
  // sqrt(10).
  const Json star = command(two_layers + " --data star:n=5");
  const double hub = 0.2 + 4 / std::sqrt(10);
  const double leaf = 0.5 + 1 / std::sqrt(10);
  EXPECT_NEAR(star["dirichlet_energy"][0], 4 * 0.25 / 5, 1e-6);
  EXPECT_NEAR(star["dirichlet_energy"][1], 4 * std::pow(hub / 2 - leaf, 2) / (hub * hub + 4 * leaf * leaf),
              1e-6);
}

TEST(Diagnosis, CountsTheBitsAcrossTheNarrowestCut) {
  const Folder folder;
  const std::string line =
      "diagnose --probes 1 --partitioner hash" + save_plain_gcn(folder, "ring:n=12", "3") + " --data ";
  const Json cliques = command(line + "path-of-cliques:cliques=3,size=10");
  EXPECT_NEAR(cliques["gap"], 0.009236, 1e-6);
  EXPECT_EQ(cliques["cut_edges"], 1);
  EXPECT_EQ(cliques["cut_nodes"], 10);
  EXPECT_EQ(cliques["cut_bits"], 2 * 3 * 32);
  EXPECT_EQ(cliques["cut_bits_exact"], true);
  // Two triangles with one arc between them, and an arc apart.
  const std::string arcs = folder.write("arcs.edges", "0 1\n2 3\n3 4\n4 2\n4 5\n5 6\n6 7\n7 5\n");
  const Json directed = command(line + arcs + " --directed");
  EXPECT_EQ(directed["cut_nodes"], 3);
  EXPECT_EQ(directed["cut_bits"], 3 * 32);
  EXPECT_FALSE(command(line + "gnp:n=3,p=0").contains("cut_bits"));
}

TEST(Diagnosis, FindsTheLabelsBeyondTheRadius) {
  const Folder folder;
  const std::map<std::string, std::string> files{{"raw/edge", "0,1\n1,2\n2,3\n3,4\n4,5\n"},
                                                 {"raw/node-feat", "1\n2\n3\n4\n5\n6\n"},
                                                 {"raw/node-label", "0\n1\n0\n0\n1\n1\n"},
                                                 {"raw/num-node-list", "6\n"},
                                                 {"raw/num-edge-list", "5\n"},
                                                 {"split/own/train", "0\n"},
                                                 {"split/own/valid", "1\n"},
                                                 {"split/own/test", "2\n3\n4\n5\n"}};
  for (const auto& [name, content] : files) folder.write("path/" + name + ".csv", content);
  const std::string data = " --partitioner hash --data " + folder.path("path");
  // Its one training label teaches it to answer 0.
  command("train gcn --layers 2 --epochs 30 --select last --save " + folder.path("weights") + data);
  const Json found = command("diagnose --weights " + folder.path("weights") + data);
  EXPECT_EQ(found["labels_beyond_radius"], 0.75);
  EXPECT_EQ(found["test_metric_within"], 1);
  EXPECT_NEAR(found["test_metric_beyond"], 1.0 / 3, 1e-12);
}

TEST(Diagnosis, IsTheSameOnAnyLayoutForAnyModel) {
  const Folder folder;
  const std::string weights = folder.path("weights");
  for (const auto& [model, data] : {std::pair("gat", "communities:n=60"),
                                    {"drop-gin", "counting:graphs=10"},
                                    {"gin-ak-plus", "counting:graphs=10"},
                                    {"amp", "distance-parity:train=3,test=1,test-n=10"}}) {
    SCOPED_TRACE(model);
    command(
        fmt::format("train {} --data {} --hidden 8 --layers 2 --epochs 1 --save {}", model, data, weights));
    const std::string line = fmt::format("diagnose --weights {} --data {} --probes 3", weights, data);
    const Json alone = command(line, {});
    const Threads threads(2);
    const Json cut = command(line + " --partitioner hash");
    for (const char* const key : {"nodes_by_hops", "sensitivity_by_hops", "dirichlet_energy"})
      EXPECT_THAT(Numbers(cut[key]), Pointwise(DoubleNear(1e-4), Numbers(alone[key]))) << key;
    EXPECT_GT(alone["sensitivity_by_hops"][0], 0);
    EXPECT_EQ(cut["cut_bits"], alone["cut_bits"]);
    // The others have a readout, or load the edges unevenly.
    EXPECT_EQ(cut["cut_bits_exact"], model == std::string("gat"));
  }
}

}  // namespace
}  // namespace lockstep::test
