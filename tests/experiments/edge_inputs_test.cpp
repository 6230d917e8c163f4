#include <cmath>

#include "experiments/tasks/task.hpp"
#include "partitions/io/npy.hpp"
#include "runtime/training/tensor_file.hpp"
#include "support/npz_builder.hpp"
#include "support/table_data.hpp"

namespace lockstep::test {
namespace {

using testing::ElementsAre;

std::string describe_graph_file(const std::string& source) {
  return describe(load_dataset({.comm = world(), .source = source, .graph_only = true}).graph);
}

/// Collective: the edge inputs of `model` at the ports of node 1, in port order.
Array<float> get_port_inputs(const std::string& model, const std::string& source,
                             size_t expected_type_count = 0) {
  Settings settings{{"model", model}, {"task", "node"}};
  Dataset data = load_dataset({world(), source});
  settings.fill_from(data.defaults);
  data.labels = {data.graph.nodes, 1, Array<float>(data.graph.nodes.count(), 0.5F)};
  const auto task = Task::of(std::move(data), settings, {"hash"}, true);
  EXPECT_EQ(task->shape().edge_types, expected_type_count);
  Array<float> inputs;
  task->for_each_scene(Coverage::everything, [&](Scene& scene) {
    const Share& share = scene.share;
    const size_t width = scene.port_features.shape.width;
    for (size_t node = 0; node < share.owned; ++node) {
      if (share.ids[node] != 1) continue;
      append(inputs, std::span(scene.port_features.values)
                         .subspan(share.ports.offsets[node] * width, share.ports.degree(node) * width));
    }
  });
  return world().gather_everywhere(inputs);
}

TEST(EdgeInputs, ArchiveWeightsReachTheGraph) {
  const Folder directory;
  const auto describe_arrays = [&](const NpyArrays& arrays) {
    return describe_graph_file(write_array_archive(directory, arrays));
  };
  const NpyArray arcs{"2, 4", {0, 1, 1, 2, 1, 0, 2, 1}};
  EXPECT_EQ(describe_arrays({{"edge_index", arcs}, {"edge_weight", {"4,", {3, 3, 0.5, 0.5}}}}),
            "0-1:3 1-2:0.5");
  EXPECT_EQ(describe_arrays({{"edge_index", arcs}, {"edge_weight", {"4,", {3, 4, 5, 5}}}}),
            "0>1:3 1>0:4 1>2:5 2>1:5");
  EXPECT_EQ(describe_arrays({{"edge_index", {"4, 2", {0, 1, 1, 0, 1, 2, 2, 1}}}, {"num_nodes", {"", {4}}}}),
            "0-1 1-2 3");
  EXPECT_EQ(describe_arrays({{"edges", {"2, 2", {0, 1, 2, 1}}}, {"node_labels", {"3,", {0, 1, 0}}}}),
            "0-1 1-2");
  EXPECT_EQ(describe_arrays({{"adj_shape", {"2,", {3, 3}}},
                             {"adj_indptr", {"4,", {0, 1, 1, 2}}},
                             {"adj_indices", {"2,", {1, 1}}},
                             {"adj_data", {"2,", {2, 6}}}}),
            "0-1:2 1-2:6");
  EXPECT_THAT(error_of([&] { describe_arrays({{"edge_index", arcs}, {"edge_weight", {"2,", {3, 4}}}}); }),
              HasSubstr("has 2 rows, but there are 4 edges"));
}

TEST(EdgeInputs, UnknownArraysAreRejected) {
  const Folder directory;
  const auto get_error = [&](const std::string& name) {
    return command_error(
        "info " + write_array_archive(directory, {{"edge_index", {"2, 1", {0, 1}}}, {name, {"1,", {2}}}}));
  };
  EXPECT_THAT(get_error("edge_length"), HasSubstr("the array 'edge_length' is not supported"));
  EXPECT_THAT(get_error("num_nodes_list"), HasSubstr("OGB's binary layout"));
}

TEST(EdgeInputs, ArchiveFeaturesAndWeightsReachModels) {
  const Folder directory;
  const std::string archive =
      write_array_archive(directory, {{"edge_index", {"2, 4", {1, 2, 0, 1, 2, 1, 1, 0}}},
                                      {"edge_weight", {"4,", {7, 7, 3, 3}}},
                                      {"edge_type", {"4,", {1, 1, 0, 0}}},
                                      {"edge_attr", {"4, 1", {0.5, 0.5, -2, -2}}}});
  EXPECT_THAT(get_port_inputs("gine", archive, 2), ElementsAre(1, 0, -2, 3, 0, 1, 0.5, 7));
  EXPECT_THAT(get_port_inputs("gcn", archive), ElementsAre(3, 7));
  EXPECT_THAT(get_port_inputs("sage", archive), ElementsAre());
  const Json info = command("info " + archive);
  EXPECT_EQ((Json{info["directed"], info["min_weight"], info["max_weight"]}), (Json{false, 3, 7}));
}

TEST(EdgeInputs, OppositeArcsKeepDifferentFeatures) {
  const Folder directory;
  const std::string archive = write_array_archive(
      directory, {{"edge_index", {"2, 2", {0, 1, 1, 0}}}, {"edge_attr", {"2,", {4, -4}}}});
  EXPECT_THAT(get_port_inputs("gine", archive), ElementsAre(4, -4));  // the incoming port is first
}

TEST(EdgeInputs, TableColumnsReachModels) {
  const Folder directory;
  const std::string edges = directory.write("e.csv",
                                            "id,source,target,lanes,weight,road\n7,2,1,4,9,toll\n8,0,1,2,5,"
                                            "free\n9,2,3,1,1,toll\n10,3,4,1,1,free\n");
  EXPECT_THAT(get_port_inputs("mpnn", edges, 2), ElementsAre(1, 0, 2, 5, 0, 1, 4, 9));
  EXPECT_THAT(get_port_inputs("gcn", edges), ElementsAre(5, 9));

  directory.write("e.csv", "source,target,weight,toll\n0,1,5,12%\n1,2,9,15%\n");
  EXPECT_THAT(get_port_inputs("gcn", edges), ElementsAre(5, 9));
  EXPECT_THAT(error_of([&] { get_port_inputs("mpnn", edges); }), HasSubstr("line 2: the value '12%'"));
}

TEST(EdgeInputs, EdgeTaskDoesNotSeeItsLabels) {
  const Folder directory;
  const std::string edges = directory.write("e.csv", "source,target,lanes,weight\n0,1,4,0.5\n1,2,2,2.5\n");
  Settings settings{{"model", "mpnn"}, {"task", "edge"}};
  const auto task = Task::of(load_dataset({world(), edges}), settings, {}, true);
  EXPECT_EQ(task->shape().edge_features, 0U);
  double label_sum = 0;
  for (size_t edge = 0; edge < task->examples().size(); ++edge) label_sum += task->examples().label(edge)[0];
  EXPECT_EQ(world().sum(label_sum), 3);
  EXPECT_THAT(command_error("train gcn --task edge --edge-weights yes --data " + edges),
              HasSubstr("--edge-weights"));
}

class WeightedGcn : public testing::Test {
 protected:
  /// Writes a table directory with `edges`, and returns its path.
  std::string write_data(const std::string& edges) {
    directory_.write("data/edges.csv", "source,target,weight\n" + edges);
    directory_.write("data/features.csv", make_node_table("x,label", {"1,0.5", "2,1.5", "4,2.5"}));
    return directory_.path("data");
  }
  Array<float> predict_outputs(const std::string& options) {
    command(fmt::format("predict --weights {} --output {} {}", weights_, directory_.path("p.npy"), options));
    return gather_values(read_npy<float>(world(), {directory_.path("p.npy")}));
  }
  /// Trains one layer, and returns the factor W of its h' = A h W + b, whose b stays 0.
  float train_layer(const std::string& options) {
    command(fmt::format("train gcn --layers 1 --epochs 0 --save {} {}", weights_, options));
    return TensorFile::read(world(), weights_).tensors.at("convs.0.lin.weight").values.at(0);
  }
  static auto is_near(const std::vector<double>& values, float factor) {
    std::vector<float> expected;
    expected.reserve(values.size());
    for (const double value : values) expected.push_back(static_cast<float>(value * factor));
    return testing::Pointwise(testing::FloatNear(1e-5F), expected);
  }

  Folder directory_;
  std::string weights_ = directory_.path("w.safetensors");
};

TEST_F(WeightedGcn, MatchesTheNormalizedAdjacency) {
  const std::string data = "--data " + write_data("0,1,3\n1,2,5\n");
  const float factor = train_layer(data);
  // With self-loops the weighted degrees are 4, 9 and 6.
  const double entry_01 = 3 / std::sqrt(4.0 * 9);
  const double entry_12 = 5 / std::sqrt(9.0 * 6);
  const std::vector<double> expected{1.0 / 4 + 2 * entry_01, entry_01 + 2.0 / 9 + 4 * entry_12,
                                     2 * entry_12 + 4.0 / 6};
  EXPECT_THAT(predict_outputs(data), is_near(expected, factor));
  // Along the arcs they are 1, 4 and 6.
  EXPECT_THAT(predict_outputs(data + " --directed"),
              is_near({1, 3 / std::sqrt(4.0) + 2.0 / 4, 2 * 5 / std::sqrt(24.0) + 4.0 / 6}, factor));

  TensorFile state_dict = TensorFile::read(world(), weights_);
  state_dict.metadata.clear();
  state_dict.write(world(), weights_);
  EXPECT_THAT(predict_outputs(data + " --model gcn"), is_near(expected, factor));
}

TEST_F(WeightedGcn, ModelTrainedWithoutWeightsIgnoresThem) {
  const std::string data = "--data " + write_data("0,1,3\n1,2,5\n");
  const float factor = train_layer(data + " --columns source,target");
  const double entry = 1 / std::sqrt(6.0);
  EXPECT_THAT(predict_outputs(data),
              is_near({1.0 / 2 + 2 * entry, 5 * entry + 2.0 / 3, 2 * entry + 4.0 / 2}, factor));
}

TEST_F(WeightedGcn, CheckpointWithoutWeightsResumesWithoutThem) {
  const std::string line = "train gcn --data " + write_data("0,1,3\n1,2,5\n");
  const std::string checkpoint = " --checkpoint " + directory_.path("checkpoint");
  command(line + checkpoint + " --epochs 2 --edge-weights no");
  EXPECT_EQ(command(line + checkpoint + " --epochs 4")["losses"],
            command(line + " --epochs 4 --edge-weights no")["losses"]);
}

TEST_F(WeightedGcn, NonPositiveDegreeIsRejected) {
  const std::string line = "train gcn --epochs 1 --data " + write_data("0,1,-3\n1,2,5\n");
  EXPECT_THAT(command_error(line), HasSubstr("edge weights sum to -3"));
  EXPECT_EQ(command(line + " --edge-weights no")["losses"].size(), 1U);
}

TEST_F(WeightedGcn, FullNeighbourhoodSampleHasTheFullLoss) {
  // Only node 0 is trained, so node 1 is a leaf of the sample and its edge to node 2 is not in it.
  const std::string data = write_data("0,1,3\n1,2,5\n");
  directory_.write("data/train.txt", "0\n");
  const std::string line = "train gcn --layers 1 --epochs 1 --dropout 0 --data " + data;
  EXPECT_NEAR(command(line + " --sample neighbours")["losses"][0], command(line)["losses"][0], 1e-5);
}

TEST_F(WeightedGcn, WrappersAndSamplersReadTheWeights) {
  for (const char* const model :
       {"drop-gcn", "gcn-ak", "gcn --sample coarse", "gcn --rewire fosr", "gated-gcn"}) {
    const auto get_loss = [&](const std::string& edges) {
      return command(fmt::format("train {} --epochs 1 --dropout 0 --data {}", model,
                                 write_data(edges)))["losses"][0]
          .get<double>();
    };
    EXPECT_GT(std::abs(get_loss("0,1,3\n1,2,5\n") - get_loss("0,1,9\n1,2,0.25\n")), 1e-5) << model;
  }
}

}  // namespace
}  // namespace lockstep::test
