// Against PyTorch Geometric 2.7, from the same weights. fixtures/make_geometric.py made the expected values.
#include "experiments/training/geometric_weights.hpp"
#include "experiments/training/network.hpp"
#include "partitions/io/npy.hpp"
#include "support/commands.hpp"
#include "support/small_models.hpp"

namespace lockstep::test {
namespace {

Table<float> table_of(const TensorFile::Tensor& tensor) {
  const size_t width = tensor.shape.size() > 1 ? tensor.shape[1] : 1;
  return Table<float>::of_parts(world(), width, world().is_root() ? tensor.values : Array<float>());
}

Dataset data_of(const TensorFile& file, const std::string& prefix) {
  const Array<float>& ends = file.tensors.at(prefix + "edges").values;
  const auto nodes = static_cast<int64_t>(file.tensors.at("case.y").values.size());
  EdgeList edges{.ends = world().is_root() ? Array<int64_t>(ends.begin(), ends.end()) : Array<int64_t>()};
  Dataset data{
      .graph = finish_graph(world(), std::move(edges), NodeNames(nodes, 0), Declared::if_asymmetric, {}),
      .node_features = {.numbers = table_of(file.tensors.at("case.x"))},
      .labels = table_of(file.tensors.at("case.y"))};
  data.split = {data.graph.nodes, 1, Array<Role>(data.graph.nodes.count(), Role::train)};
  return data;
}

TensorFile read_geometric_fixture(const std::string& name) {
  return TensorFile::read(world(), fmt::format("{}/geometric-{}.safetensors", LOCKSTEP_FIXTURES, name));
}

TensorFile read_geometric_variant(const std::string& name) {
  TensorFile variant{.label = name};
  for (const auto& [key, tensor] : read_geometric_fixture("variants").tensors) {
    if (key.starts_with(name + "/")) variant.tensors[key.substr(name.size() + 1)] = tensor;
  }
  return variant;
}

void expect_geometric_results(TensorFile file, const Settings& user_options, const std::string& prefix) {
  TensorFile state_dict = file;
  std::erase_if(state_dict.tensors, [](const auto& entry) { return entry.first.starts_with("case."); });
  Settings settings = infer_prediction_settings(state_dict, user_options);
  for (const char* const key : {"dropout", "input-dropout", "attention-dropout"}) settings.set(key, "0");
  const auto task = Task::of(data_of(file, prefix), settings, {"hash"}, true);
  EXPECT_EQ(task->shape().directed, prefix == "case.directed.");
  LearnedNetwork network(*task, settings);
  network.load(state_dict);

  const Array<float>& output = file.tensors.at(prefix + "output").values;
  network.predict(Coverage::everything, [&](const Rows& rows, Tile values) {
    const auto found = in_key_order<float>(world(), rows.keys, {values.data, values.size()}, values.width);
    EXPECT_LT(relative_difference(found, {output.begin(), output.end()}), 1e-5);
  });

  const Folder folder;
  network.saved().write(world(), folder.path("back.safetensors"));

  Differentiator differentiator = network.differentiator();
  task->for_each_training_scene(0, [&](Scene& scene) { differentiator.run(scene); });
  for (const Weights::Tensor& tensor : network.weights.tensors()) {
    if (!tensor.trained)
      file.tensors[prefix + "gradient." + tensor.name] = {tensor.shape, Array<float>(tensor.size(), 0)};
  }
  Array<float> expected;
  file.take(network.weights, expected, prefix + "gradient.");
  const Array<float>& found = differentiator.gradient();
  EXPECT_LT(relative_difference({found.begin(), found.end()}, {expected.begin(), expected.end()}), 1e-5);

  TensorFile exported = TensorFile::read(world(), folder.path("back.safetensors"));
  EXPECT_EQ(exported.tensors.erase("requires.layer_norm_mode_node"),
            settings.text("norm") == "layer" ? 1U : 0U);
  const auto same = [](const auto& a, const auto& b) {
    return a.first == b.first && a.second.shape == b.second.shape && a.second.values == b.second.values;
  };
  EXPECT_TRUE(std::ranges::equal(exported.tensors, state_dict.tensors, same));
}

TEST(PyTorchGeometric, OutputsGradientsAndExportMatch) {
  for (const char* const model : {"gcn", "sage", "gin", "gat"}) {
    for (const char* const prefix : {"case.undirected.", "case.directed."}) {
      SCOPED_TRACE(fmt::format("{} {}", model, prefix));
      expect_geometric_results(read_geometric_fixture(model), {{"model", model}}, prefix);
    }
  }
}

TEST(PyTorchGeometric, OptionsMatchTheConstructorArguments) {
  const std::map<std::string, Settings> options_by_variant{
      {"gin-elu", {{"activation", "elu"}}},
      {"gin-act-first", {{"activation", "tanh"}, {"act-first", "yes"}}},
      {"gin-mean", {{"aggr", "mean"}}},
      {"sage-max", {{"aggr", "max"}, {"activation", "elu"}}},
      {"sage-normalize", {{"aggr", "add"}, {"conv-normalize", "yes"}}},
      {"sage-node-norm", {{"aggr", "min"}, {"activation", "tanh"}, {"norm", "layer"}}},
      {"gcn-unnormalized", {{"conv-normalize", "no"}, {"norm", "instance"}}},
      {"gcn-mean", {{"aggr", "mean"}, {"act-first", "yes"}}},
      {"gat-mean", {{"aggr", "mean"}}}};
  for (auto [variant, options] : options_by_variant) {
    SCOPED_TRACE(variant);
    options.set("model", variant.substr(0, variant.find('-')));
    expect_geometric_results(read_geometric_variant(variant), options, "case.directed.");
  }
}

TEST(PyTorchGeometric, NormsOverEachGraphAreSound) {
  for (const char* const norm : {"graph-layer", "instance", "graph"}) {
    SCOPED_TRACE(norm);
    expect_sound(code_of("sage", {{"norm", norm}, {"activation", "tanh"}}));
  }
  EXPECT_THAT(command_error("train drop-gcn --norm instance --data communities:n=50"),
              HasSubstr("--norm none"));
}

class StateDict : public testing::Test {
 protected:
  /// Trains, and returns the saved file.
  TensorFile train_model(const std::string& options) const {
    command(fmt::format("train {} --epochs 3 --save {}{}", options, weights_path_, data_option_));
    return TensorFile::read(world(), weights_path_);
  }
  /// Replaces the saved file by `file` without its metadata, as PyTorch would save it.
  void write_state_dict(TensorFile file) const {
    file.metadata.clear();
    file.write(world(), weights_path_);
  }
  std::string make_predict_command(const std::string& options) const {
    return fmt::format("predict --weights {} --output {}{}{}", weights_path_, output_path_, data_option_,
                       options);
  }
  std::vector<float> predict_outputs(const std::string& options = "") const {
    command(make_predict_command(options));
    const Array<float> values = read_npy<float>({}, {output_path_}).values;
    return {values.begin(), values.end()};
  }

  Folder directory_;
  std::string weights_path_ = directory_.path("weights.safetensors");
  std::string output_path_ = directory_.path("outputs.npy");
  std::string data_option_ = " --data communities:n=60,features=6";
};

TEST_F(StateDict, PredictReportsWhatItAssumed) {
  const TensorFile file = train_model("sage --aggr max --activation elu");
  const std::vector<float> expected = predict_outputs();
  EXPECT_FALSE(command(make_predict_command("")).contains("assumed"));
  EXPECT_THAT(command_error(make_predict_command(" --aggr mean")), HasSubstr("--aggr mean would change"));

  write_state_dict(file);
  const Json assumed = command(make_predict_command(" --model sage --activation elu"))["assumed"];
  EXPECT_EQ(assumed,
            Json::parse(R"({"act-first": "no", "aggr": "mean", "conv-normalize": "no", "norm": "none"})"));
  EXPECT_GT(relative_difference(predict_outputs(" --model sage --activation elu"), expected), 0.01);
  EXPECT_EQ(predict_outputs(" --model sage --activation elu --aggr max"), expected);
}

TEST_F(StateDict, GivesTrainItsArchitecture) {
  for (const std::string model : {"gcn", "sage", "gin", "gat"}) {
    SCOPED_TRACE(model);
    const TensorFile file = train_model(model + " --layers 3 --hidden 24 --norm batch --activation relu");
    const std::vector<float> expected = predict_outputs();
    write_state_dict(file);
    const Json result =
        command(fmt::format("train {0} --epochs 0 --weights {1}{2} --save {3}", model, weights_path_,
                            data_option_, directory_.path("copy.safetensors")));
    EXPECT_EQ(result["rounds"], 3);
    EXPECT_EQ(result["assumed"]["activation"], "relu");
    TensorFile::read(world(), directory_.path("copy.safetensors")).write(world(), weights_path_);
    EXPECT_EQ(predict_outputs(), expected);
  }
}

TEST_F(StateDict, OfGinHasAnEpsThatIsNotLearned) {
  TensorFile file = train_model("gin --learn-eps no");
  for (const char* const name : {"convs.0.eps", "convs.1.eps"})
    EXPECT_THAT(file.tensors[name].values, testing::ElementsAre(0)) << name;
  const std::vector<float> expected = predict_outputs();
  write_state_dict(file);
  EXPECT_EQ(predict_outputs(" --model gin"), expected);

  file.tensors["convs.1.eps"].values = {0.25F};
  write_state_dict(file);
  EXPECT_THAT(command_error("train gin --learn-eps no --weights " + weights_path_ + data_option_),
              HasSubstr("'convs.1.eps' is not 0"));
}

TEST_F(StateDict, DoesNotLoadWhereItWouldGiveOtherOutputs) {
  TensorFile file = train_model("gcn --norm layer");
  EXPECT_TRUE(file.tensors.contains("requires.layer_norm_mode_node"));
  EXPECT_EQ(Json::parse(file.metadata.at("torch_geometric"))["arguments"]["norm_kwargs"]["mode"], "node");
  const std::vector<float> expected = predict_outputs();
  write_state_dict(file);
  EXPECT_EQ(predict_outputs(" --model gcn"), expected);

  file = train_model("gcn --layers 3 --residual yes");
  EXPECT_FALSE(file.metadata.contains("torch_geometric"));
  write_state_dict(file);
  EXPECT_THAT(command_error(make_predict_command(" --model gcn")), HasSubstr("requires.residual"));
}

TEST_F(StateDict, SavedGinWithoutAnMlpActivationKeepsItsRelu) {
  TensorFile file = train_model("gin --activation elu --mlp-activation relu");
  const std::vector<float> expected = predict_outputs();
  ASSERT_EQ(file.metadata.erase("lockstep.setting.mlp-activation"), 1U);
  file.write(world(), weights_path_);
  EXPECT_EQ(predict_outputs(), expected);
}

}  // namespace
}  // namespace lockstep::test
