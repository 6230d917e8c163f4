// Training with batch norm must not depend on the layout, even where the norms amplify rounding errors.
#include <cmath>
#include <ranges>

#include "models/learned/model.hpp"
#include "runtime/training/tensor_file.hpp"
#include "support/commands.hpp"

namespace lockstep::test {
namespace {

struct TrainedWeights {
  Json result;
  std::map<std::string, TensorFile::Tensor> tensors;
};

/// Trains on all ranks, with a partition that cuts the graphs, and on two threads if there is one rank.
TrainedWeights train_distributed(const std::string& options) {
  const Folder directory;
  const Threads threads(world().size() == 1 ? 2 : 1);
  Json result =
      command(fmt::format("train {} --partitioner hash --save {}", options, directory.path("w.safetensors")));
  return {std::move(result), TensorFile::read(world(), directory.path("w.safetensors")).tensors};
}

/// Trains on one thread of the root rank. The other ranks get the weights, and no result.
TrainedWeights train_serially(const std::string& options) {
  const Folder directory;
  const Threads threads(1);
  Json result;
  world().on_root([&] {
    result = command(fmt::format("train {} --save {}", options, directory.path("w.safetensors")), {});
  });
  return {std::move(result), TensorFile::read(world(), directory.path("w.safetensors")).tensors};
}

double compute_weight_distance(const TrainedWeights& a, const TrainedWeights& b) {
  double sum = 0;
  for (const auto& [name, tensor] : a.tensors) {
    if (name.contains("running_")) continue;
    for (const auto [x, y] : std::views::zip(tensor.values, b.tensors.at(name).values))
      sum += (double{x} - y) * (double{x} - y);
  }
  return std::sqrt(sum);
}

/// One step of SGD at rate 1 moves the weights by the gradient.
void expect_equal_first_gradients(const std::string& options) {
  SCOPED_TRACE(options);
  const std::string line = options + " --optimiser sgd --lr 1 --refresh-norms no --epochs ";
  const TrainedWeights expected = train_serially(line + "1");
  const double gradient_length = compute_weight_distance(expected, train_serially(line + "0"));
  EXPECT_LT(compute_weight_distance(train_distributed(line + "1"), expected) / gradient_length, 1e-3);
}

TEST(ExactSums, FirstGradientsOfEveryModelAgreeOnRegularGraphs) {
  for (const std::string& name : Registry<Model>::names()) {
    const Model& model = Registry<Model>::get(name);
    const bool needs_object_count = std::ranges::contains(model.options, "objects", &Option::name);
    if (model.reads_labels || needs_object_count) continue;
    const bool has_runs = std::ranges::contains(model.options, "runs", &Option::name);
    expect_equal_first_gradients(name + " --data lcc:train=1,test=1" + (has_runs ? " --runs 6" : ""));
  }
}

TEST(ExactSums, FirstGradientsOfDeepSubgraphModelsAgree) {
  for (const std::string model : {"gin-ak", "gin-ak-plus", "gcn-ak", "esan --policy ego"})
    expect_equal_first_gradients(model + " --data four-cycles:train=1,test=1 --seed 4");
}

TEST(ExactSums, KeepSeveralEpochsOfAdamIdentical) {
  const std::string options = "gin-ak-plus --data four-cycles:train=1,test=1 --epochs 6 --seed 2";
  const TrainedWeights expected = train_serially(options);
  const TrainedWeights actual = train_distributed(options);
  EXPECT_EQ(compute_weight_distance(actual, expected), 0);
  if (!world().is_root()) return;
  for (const char* const key : {"losses", "test_metric"})
    EXPECT_EQ(actual.result[key], expected.result[key]) << key;
}

TEST(ExactSums, AreChosenAgainByAResumedRun) {
  const Folder directory;
  const std::string options =
      "gin-ak --data four-cycles:train=1,test=1 --layers 3 --schedule constant --epochs ";
  const std::string checkpoint = " --checkpoint " + directory.path("checkpoint");
  train_serially(options + "2" + checkpoint);
  EXPECT_EQ(
      compute_weight_distance(train_distributed(options + "4" + checkpoint), train_serially(options + "4")),
      0);
}

TEST(BiasBeforeBatchNorm, KeepsItsInitialValueUnderAdam) {
  const std::map<std::string, std::vector<std::string>> biases_by_model{
      {"gin", {"convs.0.nn.lins.0.bias", "convs.1.nn.lins.1.bias"}},
      {"gcn", {"convs.1.bias"}},
      {"sage", {"convs.0.lin_l.bias"}},
      {"esan --policy ego", {"convs.1.shared.nn.lins.1.bias"}}};
  for (const auto& [model, biases] : biases_by_model) {
    const std::string options = model + " --data ba-2motifs:graphs=20,base=6 --layers 2 --hidden 8 --epochs ";
    const TrainedWeights initial = train_distributed(options + "0");
    const TrainedWeights trained = train_distributed(options + "2");
    EXPECT_GT(compute_weight_distance(trained, initial), 0) << model;
    for (const std::string& name : biases)
      EXPECT_EQ(trained.tensors.at(name).values, initial.tensors.at(name).values) << model << ": " << name;
  }
}

}  // namespace
}  // namespace lockstep::test
