#include "experiments/diffusion/coarse_mesh.hpp"
#include "experiments/training/network.hpp"
#include "partitions/generators/generator.hpp"
#include "runtime/learned/sampled_ports.hpp"
#include "support/commands.hpp"
#include "support/small_models.hpp"

namespace lockstep::test {
namespace {

using testing::ElementsAre;

const std::vector<std::string> samplers{"neighbours:batch=30,fanout=2/3", "saint:roots=12,coverage=2",
                                        "clusters:parts=7,batch=3", "coarse:ratio=0.4"};

Array<int64_t> everywhere(const Communicator& comm, const Clusters& clusters) {
  return comm.gather_everywhere(clusters.of_node.values);
}

TEST(Coarsening, GivesExactlySoManyClustersAndTheSameOnAnyRanks) {
  for (const char* const spec :
       {"grid:rows=20,cols=20", "star:n=300", "gnp:n=600,p=0.001", "rmat:scale=9,degree=16"}) {
    const bool directed = spec[0] == 'r';
    const Graph graph = generate_graph(world(), spec, 1, directed);
    const Graph alone = generate_graph({}, spec, 1, directed);
    for (const int64_t wanted : {int64_t{1}, int64_t{37}, graph.facts.nodes - 1}) {
      const Array<int64_t> found = everywhere(world(), matched_clusters(graph, wanted, 2));
      EXPECT_EQ(found, matched_clusters(alone, wanted, 2).of_node.values) << spec;
      std::vector<int64_t> sizes(wanted, 0);
      for (const int64_t cluster : found) ++sizes.at(cluster);
      EXPECT_GT(std::ranges::min(sizes), 0) << spec;
      EXPECT_LE(std::ranges::max(sizes), 4 * (1 + graph.facts.nodes / wanted)) << spec;
    }
  }
}

TEST(Coarsening, MetisPartsOfALargeGraphAreGoodAndTheSameOnAnyRanks) {
  const std::string spec = "geometric:n=20000,degree=24";  // too large to be gathered as it is
  const Graph graph = generate_graph(world(), spec, 1);
  const Clusters parts = metis_parts(graph, 12, 3);
  EXPECT_EQ(everywhere(world(), parts), metis_parts(generate_graph({}, spec, 1), 12, 3).of_node.values);
  const PartitionQuality quality = measure_partition(graph, 12, parts.of_node.as<int>().values, {});
  EXPECT_LT(quality.edge_cut, graph.facts.links / 10);
  EXPECT_LT(quality.node_imbalance, 1.05);
}

TEST(Coarsening, PoolsFeaturesAndEdges) {
  Graph graph = graph_of(world(), 5, {0, 1, 1, 2, 0, 2, 2, 3, 3, 4});
  Clusters clusters{2, {graph.nodes, 1, {}}};
  for (const GlobalId id : graph.ids()) clusters.of_node.values.push_back(id < 2 ? 0 : 1);
  const Share share = partition_and_distribute(graph, {"hash"});
  Features sparse{.shape = {3, true}};
  Features of_ports{.shape = {1}};
  for (size_t node = 0; node < share.owned; ++node) {
    sparse.columns.push_back(std::array{static_cast<uint32_t>(share.ids[node] % 2 * 2)});
    sparse.values.push_back(static_cast<float>(6 * share.ids[node] + 6));
    for (const LocalId other : share.ports.of(node))
      of_ports.values.push_back(static_cast<float>(share.ids[other]));
  }
  const ClusterPool pool(share, clusters);
  const auto all = [](const auto& values) { return world().gather_everywhere(values); };
  EXPECT_THAT(all(pool.mean(sparse.values, 1)), ElementsAre(9, 24));
  EXPECT_THAT(all(pool.mean(sparse).values), ElementsAre(3, 6, 16, 8));
  EXPECT_THAT(all(pool.mean(sparse).columns.items), ElementsAre(0, 2, 0, 2));
  EXPECT_THAT(all(pool.graph(of_ports, true).edges), ElementsAre(2, 2, 2, 4));
  EXPECT_THAT(all(pool.graph(of_ports, true).port_features.values), ElementsAre(0.5, 2, 0.5, 3));
  EXPECT_THAT(all(pool.graph({}, false).edges), ElementsAre(2, 2));
}

/// A small task with typed edges, of which every third node is for training.
struct Trial {
  std::string model = "gcn";
  std::string sample = {};
  Communicator comm = world();
  std::string partitioner = "hash";
  bool directed = false;
  bool regresses = false;
  bool changes_held_out_labels = false;

  Dataset data() const {
    Dataset made = load_dataset({.comm = comm,
                                 .source = "communities:n=150,degree=4,features=4,classes=3",
                                 .read = {.directed = directed}});
    Graph& graph = made.graph;
    graph.facts.weighted = true;
    made.split = {graph.nodes, 1, {}};
    for (size_t row = 0; row < graph.nodes.count(); ++row) {
      made.split.values.push_back(graph.id(row) % 3 == 0 ? Role::train : Role::test);
      if (changes_held_out_labels && graph.id(row) % 3 != 0) made.labels.values[row] = 1;
      for (const GlobalId other : graph.ports.of(row))
        graph.ports.weights.push_back(static_cast<double>((graph.id(row) + other) % 2));
    }
    made.edge_features.categories =
        Table<int64_t>::of_parts(comm, 1, comm.is_root() ? Array<int64_t>{0, 1} : Array<int64_t>());
    made.labels_are_amounts = regresses;
    return made;
  }

  std::unique_ptr<Task> task(Settings& settings) const {
    settings = {{"model", model}, {"task", "node"}, {"hidden", "8"}, {"balance", "yes"}};
    if (!sample.empty()) settings.set("sample", sample);
    fill_defaults(settings, Registry<Model>::get(model), Subject::node);
    auto made = Task::of(data(), settings, {partitioner}, true);
    made->choose_split({}, 0);
    return made;
  }

  /// Each step's loss and gradient in one epoch, all from the first weights.
  std::vector<float> epoch(uint64_t key = 5) const {
    Settings settings;
    const auto made = task(settings);
    LearnedNetwork network(*made, settings);
    Differentiator differentiator = network.differentiator();
    std::vector<float> all;
    made->for_each_training_scene(key, [&](Scene& scene) {
      all.push_back(static_cast<float>(differentiator.run(scene, all.size())));
      append(all, differentiator.gradient());
    });
    return all;
  }
};

TEST(Sampling, StepsAreTheSameOnAnyLayoutAndIgnoreHeldOutLabels) {
  for (const std::string& sample : samplers) {
    for (const bool directed : {false, true}) {
      SCOPED_TRACE(sample + (directed ? " directed" : ""));
      Trial trial{directed ? "gine" : "gat", sample, {}, "metis", directed, directed};
      const std::vector<float> expected = trial.epoch();
      EXPECT_EQ(trial.epoch(6) == expected, sample.starts_with("coarse"));
      trial.comm = world();
      trial.partitioner = directed ? "metis" : "hash";
      trial.changes_held_out_labels = true;
      const std::vector<float> found = trial.epoch();
      ASSERT_EQ(found.size(), expected.size());
      EXPECT_LT(relative_difference(found, expected), 1e-4);
    }
  }
}

TEST(Sampling, ASampleThatLeavesNothingOutGivesEveryLayerItsWholeGradient) {
  for (const auto& [name, model] : Registry<Model>::entries()) {
    if (!model.is_plain_layer()) continue;
    const bool directed = name.size() % 2 == 0;
    const std::vector<float> expected = Trial{.model = name, .directed = directed}.epoch();
    for (const char* const sample : {"neighbours:fanout=99", "clusters:parts=3,batch=3", "coarse:ratio=1"}) {
      const std::vector<float> found = Trial{.model = name, .sample = sample, .directed = directed}.epoch();
      ASSERT_EQ(found.size(), expected.size());
      EXPECT_LT(relative_difference(found, expected), 1e-4) << name << " on " << sample;
    }
  }
}

/// The mean over an epoch's training nodes, weighted as the loss is, of the sum of their neighbours' ids.
double estimated_sum(Task& task, uint64_t key) {
  BufferPool pool;
  Weights weights(0);
  Predictor predictor(weights, pool, task.shape(), {}, [&](const Learner& self, const Scope& /*scope*/) {
    if (task.weighs_ports()) weigh_ports(self);
    return sum(self.broadcast(self.input("id", 1), Hearing::with_itself)).operation();
  });
  double total = 0;
  int steps = 0;
  task.for_each_training_scene(key, [&](Scene& scene) {
    scene.inputs["id"] = [](const Rows& rows) { return Array<float>(rows.keys.begin(), rows.keys.end()); };
    const auto [rows, sums] = predictor.run(scene);
    const Array<float> loss_weights = scene.inputs.at("loss weights")(rows);
    const Array<float> targets = scene.inputs.at("targets")(rows);
    const auto labelled = std::ranges::count_if(targets, [](float target) { return !std::isnan(target); });
    total += std::inner_product(loss_weights.begin(), loss_weights.end(), sums.data, 0.0) /
             static_cast<double>(labelled);
    ++steps;
  });
  return total / steps;
}

TEST(Sampling, WeightedPortsEstimateTheWholeSums) {
  Settings settings;
  const double exact = estimated_sum(*Trial{.comm = {}}.task(settings), 0);
  for (const char* const sample : {"neighbours:batch=25,fanout=1", "saint:roots=15,coverage=300"}) {
    const auto task = Trial{.sample = sample, .comm = {}}.task(settings);
    constexpr int epochs = 150;
    double total = 0;
    for (int epoch = 0; epoch < epochs; ++epoch) total += estimated_sum(*task, mix(epoch));
    EXPECT_NEAR(total / epochs, exact, 0.03 * exact) << sample;
  }
}

TEST(Sampling, LearnsFromSmallSteps) {
  const std::string line = "train sage --data communities:n=1500,features=8,noise=2 --hidden 16 ";
  const double whole = command(line + "--epochs 60")["test_metric"];
  for (const char* const sample :
       {"neighbours:batch=32,fanout=3 --epochs 4", "saint:roots=120,coverage=5 --epochs 25",
        "clusters:parts=16,batch=4 --epochs 20", "coarse:ratio=0.3 --epochs 60"}) {
    const Json result = command(line + "--sample " + sample);
    EXPECT_GT(result["test_metric"], whole - 0.06) << sample;
    EXPECT_LE(result["sample"]["nodes_per_step"], 450) << sample;
  }
  EXPECT_EQ(command(line + "--epochs 2 --sample neighbours:batch=9,steps=3")["sample"]["steps_per_epoch"], 3);
}

TEST(Sampling, RefusesWhatItCannotDo) {
  const std::vector<std::pair<std::string, std::string>> refusals{
      {"gcn --sample sant", "did you mean 'saint'"},
      {"gcn --sample clusters:parts=100", "clusters:parts must be a whole number from 1 to 50"},
      {"gcn --sample clusters:parts=4,batch=5", "clusters:batch must be a whole number from 1 to 4"},
      {"gcn --sample neighbours:fanout=3/0", "neighbours:fanout must be a whole number of at least 1"},
      {"gcn --sample neighbours:fanout=3/3/3", "the model looks 2 far"},
      {"gcn --sample coarse:ratio=0.001", "leaves none of the 50 nodes"},
      {"gcn --sample saint --task link", "--sample is for the nodes of one graph"},
      {"gcn --sample saint --augment ports", "does not keep the ports"},
      {"gcn --sample coarse --workers 3", "--workers needs them apart"},
      {"gcn --sample coarse --compress qsgd", "--compress needs them apart"},
      {"drop-gin --sample saint", "plain layers"}};
  for (const auto& [line, message] : refusals)
    EXPECT_THAT(command_error("train " + line + " --data communities:n=50"), HasSubstr(message));
  EXPECT_THAT(command_error("reduce ring:n=50 --directed"), HasSubstr("undirected mesh"));
  EXPECT_THAT(command_error("reduce ring:n=10"), HasSubstr("no edge joins two of the 1 clusters"));
}

TEST(ReducedDiffusion, ConservesMassWithAnyWeightsWhereSoftmaxAttentionDoesNot) {
  Graph graph = generate_graph(world(), "delaunay:n=500", 1);
  const CoarseMesh mesh(graph, {{"ratio", "0.15"}}, {"hash"});
  constexpr size_t steps = 12;
  const Trajectories truth = mesh.simulate(3, steps, 7);
  const auto drift_of = [&](const ForwardCode& code) {
    Scene scene = mesh.scene_of(truth);
    Weights weights(4);
    BufferPool pool;
    Predictor predictor(weights, pool, CoarseMesh::shape_of(scene), {}, code);
    for (float& weight : weights.values) weight *= 3;
    return mesh.errors_of(truth, predictor.run(scene).values).mass_drift;
  };
  EXPECT_LT(drift_of([&](const Learner& self, const Scope& scope) {
              return ReducedDiffusion{.dt = mesh.dt(), .steps = steps}(self, scope).operation();
            }),
            1e-6);
  EXPECT_GT(drift_of([&](const Learner& self, const Scope& /*scope*/) {
              const NodeValue u = slice(self.features(), 2, 3);
              const NodeValue inflow = sum(softmax(self.edge_features()) * (self.broadcast(u) - u));
              return (u + mesh.dt() * (slice(self.features(), 5, 3) + inflow / slice(self.features(), 0, 1)))
                  .operation();
            }),
            1e-4);
  Array<float> states = truth.states;
  EXPECT_LT(mesh.errors_of(truth, {states.data(), mesh.coarse().owned, 3 * steps}).mass_drift, 1e-5);
}

TEST(ReducedDiffusion, OnTheMeshItselfASineDecaysAtItsEigenvalue) {
  constexpr int nodes = 12;
  const Share ring = share_of(world(), fmt::format("ring:n={}", nodes));
  const double angle = 2 * std::numbers::pi / nodes;
  Scene scene(ring);
  scene.node_features.shape = {4};
  for (const int64_t id : ring.owned_ids())
    append(scene.node_features.values,
           std::array<float, 4>{1, 2, static_cast<float>(std::sin(angle * id)), 0.5});
  Weights weights(0);
  BufferPool pool;
  Predictor predictor(
      weights, pool, CoarseMesh::shape_of(scene), {}, [](const Learner& self, const Scope& scope) {
        return ReducedDiffusion{ReducedDiffusion::Attention::none, 0.25, 8, 0, false}(self, scope)
            .operation();
      });
  const Tile found = predictor.run(scene).values;
  const double decay = std::pow(1 - 0.25 * (2 - 2 * std::cos(angle)), 8);
  for (size_t node = 0; node < ring.owned; ++node)
    EXPECT_NEAR(found.data[node], 1 + decay * std::sin(angle * static_cast<double>(ring.ids[node])), 1e-5);
}

TEST(ReducedDiffusion, BeatsTheUnlearnedOperatorOnAnotherMesh) {
  const std::string line =
      "reduce delaunay:n=1000 --test-graph delaunay:n=700 --steps 10 --trajectories 8 --epochs ";
  const Json result = command(line + "80");
  EXPECT_LT(result["test_error"], result["uniform_error"]);
  EXPECT_LT(result["uniform_error"], 0.7 * result["unlearned_error"].get<double>());
  EXPECT_EQ(result["rounds"], 11) << "the first step's values travel while attention is found";
  EXPECT_LT(relative_difference(command(line + "3 --partitioner hash")["losses"],
                                command(line + "3", {})["losses"]),
            1e-4);
}

}  // namespace
}  // namespace lockstep::test
