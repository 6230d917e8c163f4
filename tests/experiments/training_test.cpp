#include <cmath>
#include <set>

#include "experiments/training/metrics.hpp"
#include "experiments/training/network.hpp"
#include "partitions/io/npy.hpp"
#include "support/commands.hpp"
#include "support/small_models.hpp"

namespace lockstep::test {
namespace {

const std::string nodes = " --data communities:n=300,features=8,noise=2";

/// A TU collection of rings and paths, labelled by which they are, with typed edges.
std::string write_collection(const Folder& folder, int graphs = 40) {
  std::map<std::string, std::string> files;
  for (int graph = 0, first = 1; graph < graphs; first += 3 + graph++ % 7) {
    const int size = 3 + graph % 7;
    for (int i = 0; i < size; ++i) {
      files["graph_indicator"] += fmt::format("{}\n", graph + 1);
      files["node_labels"] += fmt::format("{}\n", i % 3);
      if (i + 1 == size && graph % 2 == 1) continue;
      files["A"] += fmt::format("{}, {}\n", first + i, first + (i + 1) % size);
      files["edge_labels"] += fmt::format("{}\n", i % 3 == 0 ? 1 : 0);
    }
    files["graph_labels"] += graph % 2 == 0 ? "7\n" : "-1\n";
  }
  for (const auto& [name, content] : files) folder.write("set/X_" + name + ".txt", content);
  return " --data " + folder.path("set");
}

std::vector<float> losses_of(const std::string& line, const Communicator& comm = world()) {
  return command(line, comm)["losses"];
}

std::vector<float> read_rows(const std::string& path) {
  const Array<float> values = read_npy<float>({}, {path}).values;
  return {values.begin(), values.end()};
}

TEST(Training, EveryLayerLearnsCommunities) {
  for (const std::string& model : Registry<Model>::names()) {
    if (const Model& entry = Registry<Model>::get(model); entry.architecture || !entry.base.empty()) continue;
    const Json result =
        command(fmt::format("train {} --epochs 40 --hidden 16 --dropout 0.1{}", model, nodes));
    EXPECT_GT(result["test_metric"], result["rounds"] > 0 ? 0.6 : 0.3) << model;  // chance is 0.2
    EXPECT_EQ(result["losses"].size(), 40U);
  }
}

TEST(Training, LossesAgreeWithOneRankUnderDropout) {
  for (const char* const partitioner : {"metis", "hash"}) {
    const std::string line = fmt::format("train gcn --epochs 20 --partitioner {}{}", partitioner, nodes);
    EXPECT_LT(relative_difference(losses_of(line), losses_of(line, {})), 1e-5);
  }
  EXPECT_NE(losses_of("train gcn --epochs 2 --seed 1" + nodes), losses_of("train gcn --epochs 2" + nodes));
}

/// Each step's gradient in one epoch, all from the first weights.
std::vector<float> gradients_of_an_epoch(const Communicator& comm, const std::string& source,
                                         const std::string& partitioner) {
  Settings settings{{"model", "gine"}, {"task", "graph"},  {"batch-size", "3"},
                    {"hidden", "8"},   {"dropout", "0.2"}, {"head", "per-layer"}};
  fill_defaults(settings, Registry<Model>::get("gine"), Subject::graph);
  const auto task = Task::of(load_dataset({.comm = comm, .source = source}), settings, {partitioner}, true);
  task->choose_split({}, 0);
  LearnedNetwork network(*task, settings);
  Differentiator differentiator = network.differentiator();
  std::vector<float> all;
  bool some_rank_idle = false;
  task->for_each_training_scene(5, [&](Scene& scene) {
    all.push_back(static_cast<float>(differentiator.run(scene, all.size())));
    append(all, differentiator.gradient());
    some_rank_idle |= comm.any(scene.share.owned == 0);
  });
  EXPECT_TRUE(some_rank_idle || comm.size() == 1 || partitioner == "hash");
  return all;
}

TEST(Training, MiniBatchStepsAgreeWithOneRank) {
  const Folder folder;
  write_collection(folder);
  const std::vector<float> expected = gradients_of_an_epoch({}, folder.path("set"), "metis");
  for (const char* const partitioner : {"metis", "hash", "block"}) {
    EXPECT_LT(relative_difference(gradients_of_an_epoch(world(), folder.path("set"), partitioner), expected),
              1e-4)
        << partitioner;
  }
}

TEST(Training, LearnsGraphsEdgesAndLinks) {
  const Folder folder;
  const std::string collection = write_collection(folder);
  const Json folds = command(
      "train gin --folds 4 --epochs 25 --hidden 16 --layers 2 --inputs degree --dropout 0 --batch-size 8" +
      collection);
  EXPECT_GT(folds["test_metric"], 0.9);
  EXPECT_EQ(folds["test_metric_by_run"].size(), 4U);
  EXPECT_EQ(folds["tested_epoch"], 25) << "the test folds pick no epoch";
  EXPECT_GE(folds["best_test_epoch"]["mean"], folds["test_metric"]);
  EXPECT_GT(command("train sage --task edge --epochs 60" + collection)["test_metric"], 0.9);
  const std::string links = "train gcn --task link --epochs 30" + nodes;
  EXPECT_GT(command(links)["test_metric"], 0.65);
  EXPECT_LT(relative_difference(losses_of(links), losses_of(links, {})), 1e-4);
}

TEST(Training, RegressesAndCopesWithMissingLabels) {
  const Folder folder;
  std::string edges;
  std::string features = "node,x\n";
  std::string amounts = "node,y\n";
  std::string flags = "node,a,b\n";
  for (int node = 0; node < 100; ++node) {
    const double x = std::sin(node);
    edges += fmt::format("{},{}\n", node, (node + 1) % 100);
    features += fmt::format("{},{}\n", node, x);
    amounts += fmt::format("{},{}\n", node, 2 * x + 1);
    flags += fmt::format("{},{:d},{}\n", node, x > 0, node % 3 == 0 ? "" : fmt::format("{:d}", x < 0.3));
  }
  const std::string line = fmt::format("train mlp --dropout 0 --data {} --features {} --labels ",
                                       folder.write("e.csv", edges), folder.write("f.csv", features));
  EXPECT_LT(command(line + folder.write("l.csv", amounts))["test_metrics"]["mae"], 0.1);
  EXPECT_GT(command(line + folder.write("l.csv", flags))["test_metrics"]["roc-auc"], 0.95);
}

TEST(Training, TheTestLabelsPickNothing) {
  const auto weights_after = [](const Folder& folder, const char* test_label) {
    std::string edges;
    std::string labels = "node,label,split\n";
    for (int node = 0; node < 60; ++node) {
      edges += fmt::format("{},{}\n", node, (node + 2) % 60);
      labels += fmt::format("{},{},{}\n", node, node % 3 == 2 ? test_label : std::to_string(node % 2),
                            std::array{"train", "valid", "test"}.at(node % 3));
    }
    folder.write("edges.csv", edges);
    folder.write("labels.csv", labels);
    command(fmt::format("train neighbour-labels --epochs 30 --data {} --save {}", folder.path(),
                        folder.path("w.safetensors")));
    // The file's metadata has a fingerprint of the data, test labels included.
    std::vector<float> values;
    for (const auto& entry : TensorFile::read(world(), folder.path("w.safetensors")).tensors)
      append(values, entry.second.values);
    return values;
  };
  const Folder folder;
  EXPECT_TRUE(weights_after(folder, "0") == weights_after(folder, "1"));
}

TEST(Training, HeldOutLinksOfARandomGraphCannotBePredicted) {
  // With an id for features, a model can memorise whatever training gives away.
  const Folder folder;
  std::string ids;
  for (int node = 0; node < 60; ++node) {
    ids += std::to_string(node);
    for (int column = 0; column < 60; ++column) ids += column == node ? ",1" : ",0";
    ids += "\n";
  }
  command("generate regular:n=60,d=18 --output " + folder.path("g.txt"));
  const std::string line = fmt::format("train mlp --task link --select last --data {} --features {}",
                                       folder.path("g.txt"), folder.write("ids.csv", ids));
  EXPECT_LT(command(line)["test_metric"], 0.62);
}

TEST(Training, StartsFromSavedWeightsAsTheyWereBuilt) {
  const Folder folder;
  const Json first = command("train sage --epochs 9 --activation tanh --normalise yes --hidden 7 --save " +
                             folder.path("w") + nodes);
  EXPECT_EQ(command("train sage --epochs 0 --weights " + folder.path("w") + nodes)["test_metrics"],
            first["test_metrics"]);
}

TEST(Training, SavesClassNamesThatAreNotUtf8) {
  const Folder folder;
  const std::string data = fmt::format(" --epochs 1 --data {} --labels {}", folder.write("e.csv", "0,1\n"),
                                       folder.write("l.csv", "node,label\n0,caf\xe9\n1,tea\n"));
  command("train gcn --save " + folder.path("w") + data);
  EXPECT_EQ(saved_architecture(TensorFile::read(world(), folder.path("w")))->text("class-names"),
            "caf\uFFFD\ntea");
  EXPECT_EQ(command("train gcn --weights " + folder.path("w") + data)["losses"].size(), 1U);
}

TEST(Training, CanKeepToTheCategoriesOfNodes) {
  const Folder folder;
  write_collection(folder, 1);
  folder.write("set/X_node_attributes.txt", "1\n2\n3\n");
  const auto shape_with = [&](const char* inputs) {
    Settings settings{{"model", "gine"}, {"task", "graph"}, {"objective", "regression"}, {"inputs", inputs}};
    const DataShape shape =
        Task::of(load_dataset({world(), folder.path("set")}), settings, {}, true)->shape();
    return std::array{shape.node_features.width, shape.edge_features};
  };
  EXPECT_THAT(shape_with("features"), testing::ElementsAre(3 + 1, 2));
  EXPECT_THAT(shape_with("categories"), testing::ElementsAre(3, 0));
  EXPECT_THAT(command_error("train gcn --inputs categories" + nodes), HasSubstr("has no categories"));
}

TEST(Training, GivesGinItsPapersDefaultsOnSmallCollectionsOnly) {
  for (const auto& [graphs, head] : {std::pair{4000, "per-layer"}, {40'000, "mlp"}}) {
    Settings settings;
    fill_defaults(settings, Registry<Model>::get("gin"), Subject::graph, {.graphs = graphs});
    EXPECT_EQ(settings.text("head"), head);
  }
}

TEST(Training, PicksItsEpochOnTheValidationGraphsAlone) {
  Settings settings{{"model", "gin"}, {"task", "graph"}};
  const auto task = Task::of(load_dataset({world(), "counting:graphs=20"}), settings, {"hash"}, true);
  task->choose_split({}, 0);
  for (const auto& [coverage, count] :
       {std::pair{Coverage::validation, 4U}, {Coverage::held_out, 14U}, {Coverage::everything, 20U}}) {
    std::vector<uint64_t> graphs;
    task->for_each_scene(coverage, [&](Scene& scene) {
      for (const Address graph : scene.graph_of) graphs.push_back(graph.key);
    });
    graphs = world().gather_everywhere(graphs);
    EXPECT_EQ(std::set(graphs.begin(), graphs.end()).size(), count);
  }
}

TEST(Training, SeedsRepeatAsSeparateRunsWould) {
  const Folder folder;
  const std::string line = "train gin --epochs 2 --metric loss" + write_collection(folder);
  EXPECT_EQ(command(line + " --seeds 2")["test_metric_by_run"][1],
            command(line + " --seed 1")["test_metric"]);
}

TEST(Training, StopsEarlyOnlyWithPatience) {
  const Json result = command("train gcn --epochs 500 --patience 5" + nodes);
  EXPECT_EQ(result["losses"].size(), result["tested_epoch"].get<size_t>() + 5);
}

TEST(Splits, AreStratifiedAndTheSameOnAnyLayout) {
  const auto roles_on = [](const Communicator& comm) {
    const Ranges rows = Ranges::even(comm, 200);
    Array<int64_t> ids(rows.count());
    std::iota(ids.begin(), ids.end(), rows.begin());
    Array<float> labels;
    for (const int64_t id : ids) labels.push_back(id < 30 ? 1 : 0);
    Examples examples(comm, ids, 1, labels, {}, false);
    Settings settings;
    examples.interpret({}, settings);
    examples.split({}, 3);
    Array<Role> roles;
    for (size_t i = 0; i < ids.size(); ++i) roles.push_back(examples.role(i));
    return comm.gather_everywhere(roles);
  };
  const Array<Role> roles = roles_on(world());
  EXPECT_EQ(roles, roles_on({}));
  EXPECT_EQ(std::count(roles.begin(), roles.begin() + 30, Role::test), 3);
  EXPECT_EQ(std::ranges::count(roles, Role::valid), 20);
}

TEST(Metrics, GiveHandComputedValues) {
  Scores binary(world(), Objective::multi_label, 1);
  Scores classes(world(), Objective::classification, 3);
  const std::array<std::array<float, 2>, 6> scored{{{3, 1}, {2, 0}, {1, 1}, {1, 0}, {-1, 0}, {9, NAN}}};
  const std::array<std::array<float, 4>, 4> logits{{{1, 0, 0, 0}, {1, 0, 0, 1}, {0, 1, 0, 1}, {0, 0, 1, 2}}};
  for (size_t i = world().rank(); i < scored.size(); i += world().size())
    binary.add(scored.at(i).data(), std::span(scored.at(i)).last(1));
  for (size_t i = world().rank(); i < logits.size(); i += world().size())
    classes.add(logits.at(i).data(), std::span(logits.at(i)).last(1));
  EXPECT_DOUBLE_EQ(binary.metric("roc-auc"), 4.5 / 6);
  EXPECT_DOUBLE_EQ(binary.metric("average-precision"), 0.75);
  EXPECT_DOUBLE_EQ(binary.metric("f1"), 2 / 3.0);
  EXPECT_DOUBLE_EQ(binary.metric("accuracy"), 0.6);
  EXPECT_DOUBLE_EQ(binary.metric("mae"), 1.2);
  EXPECT_DOUBLE_EQ(classes.metric("accuracy"), 0.75);
  EXPECT_DOUBLE_EQ(classes.metric("f1"), 7 / 9.0);
}

TEST(Weights, PredictOnAnyLayoutAndOnNewGraphs) {
  const Folder folder;
  const std::string weights = folder.path("w.safetensors");
  command("train gat --epochs 3 --message-bits 4 --save " + weights + nodes);
  const auto predict = [&](const std::string& data, const std::string& output, const Communicator& comm) {
    return command(fmt::format("predict --weights {} --output {}{}", weights, folder.path(output), data),
                   comm);
  };
  const std::string unseen = " --data communities:n=77,features=8 --seed 9 --partitioner hash";
  EXPECT_EQ(predict(unseen, "all.npy", world())["rows"], 77);
  const std::string own = fmt::format("alone-{}.npy", world().rank());
  predict(unseen, own, {});
  EXPECT_LT(relative_difference(read_rows(folder.path("all.npy")), read_rows(folder.path(own))), 1e-6);
  EXPECT_THAT(error_of([&] { predict(" --data communities:features=9", "x.npy", world()); }),
              HasSubstr("has 9 numeric"));
  EXPECT_THAT(command_error("train gat --hidden 32 --weights " + weights + nodes),
              HasSubstr("the tensor 'convs.0.lin.weight' has the shape [64, 8], but this model on this data "
                        "needs [32, 8]"));

  command("train gine --epochs 1 --save " + weights + write_collection(folder));
  EXPECT_EQ(predict(write_collection(folder, 9), "graphs.npy", world())["rows"], 9);
}

TEST(Checkpoints, ResumeExactlyAndOnAnyRankCount) {
  const Folder folder;
  const std::string line = "train gin --hidden 8 --batch-size 8" + write_collection(folder);
  const std::vector<float> expected = losses_of(line + " --epochs 6");
  const std::string resumed = line + " --checkpoint " + folder.path("saved");
  command(resumed + " --epochs 3");
  const std::string third_epoch = folder.read("saved/checkpoint.safetensors");
  EXPECT_EQ(losses_of(resumed + " --epochs 6"), expected);

  folder.write("saved/checkpoint.safetensors", third_epoch);
  if (world().is_root()) {
    const std::vector<float> alone = losses_of(resumed + " --epochs 4", {});
    EXPECT_TRUE(std::equal(alone.begin(), alone.begin() + 3, expected.begin()));
    EXPECT_NEAR(alone[3], expected[3], 0.02 * expected[3]);
  }
  world().barrier();
  EXPECT_THAT(command_error(resumed + " --lr 0.5"), HasSubstr("its lr is '0.01', not '0.5'"));
  std::string damaged = third_epoch;
  damaged[damaged.size() - 9] ^= 4;
  for (const std::string& content : {damaged, third_epoch.substr(0, third_epoch.size() / 2), std::string()}) {
    folder.write("saved/checkpoint.safetensors", content);
    EXPECT_THAT(command_error(resumed), HasSubstr("checkpoint.safetensors is damaged"));
  }
}

TEST(Training, StopsWithAMessageThatNamesTheFault) {
  EXPECT_THAT(command_error("train gin --optimiser sgd --lr 1e12" + nodes, 1),
              HasSubstr("NaN or infinite in epoch"));
  EXPECT_THAT(command_error("train gcn --classes 3" + nodes),
              HasSubstr("the label 4 is out of range for 3 classes"));
  EXPECT_THAT(command_error("train gcn --data ring:n=9"), HasSubstr("has no labels"));
  EXPECT_THAT(command_error("train gat --hidden 30" + nodes), HasSubstr("not a multiple of --heads"));
  EXPECT_THAT(command_error("train gcn --dropout 1" + nodes), HasSubstr("must be below 1"));
}

}  // namespace
}  // namespace lockstep::test
