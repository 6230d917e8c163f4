#include "runtime/training/playground.hpp"

#include <cmath>

#include "partitions/generators/generator.hpp"
#include "partitions/partitioners/partitioner.hpp"
#include "partitions/support/random.hpp"
#include "runtime/operations/choices.hpp"

namespace lockstep {
namespace {

constexpr uint64_t step_key = 11;

Array<float> seeded_rows(uint64_t key, const Array<uint64_t>& rows, size_t width) {
  Array<float> values;
  for (const uint64_t row : rows) {
    Coins coins(key, row);
    for (size_t column = 0; column < width; ++column) values.push_back(static_cast<float>(coins.normal()));
  }
  return values;
}

Share small_graph(const Communicator& comm, const std::string& partitioner, const SoundnessCase& asked) {
  Graph graph = generate_graph(comm, "gnp:n=35,p=0.09", 1 + asked.seed, asked.directed);  // some are isolated
  return partition_and_distribute(graph, {partitioner, asked.seed});
}

}  // namespace

Playground::Playground(Share graph, size_t features, bool sparse, uint64_t own_seed)
    : share(std::move(graph)), seed(own_seed) {
  shape = {{features, sparse}, 3, 2, share.facts.directed, share.facts.max_degree};
  const Array<float> dense = seeded_rows(random_key(seed, "features"),
                                         {share.owned_ids().begin(), share.owned_ids().end()}, features);
  Features& inputs = scene.node_features = {shape.node_features, sparse ? Array<float>() : dense, {}};
  for (size_t i = 0; sparse && i < dense.size(); ++i) {
    if (dense[i] > 0.5F) {
      inputs.values.push_back(dense[i]);
      inputs.columns.items.push_back(static_cast<uint32_t>(i % features));
    }
    if ((i + 1) % features == 0) inputs.columns.close_list();
  }
  scene.port_features.shape.width = shape.edge_features;
  for (size_t node = 0; node < share.owned; ++node) {
    const auto graph_number = static_cast<uint64_t>(share.ids[node] / 5);
    scene.graph_of.push_back({static_cast<int>(graph_number % share.comm.size()), graph_number});
    for (const LocalId neighbour : share.ports.of(node)) {
      const auto type = static_cast<float>((share.ids[node] + share.ids[neighbour]) % 2);
      append(
          scene.port_features.values,
          std::array{type, 1 - type, std::sin(static_cast<float>(share.ids[node] * share.ids[neighbour]))});
    }
  }
}

std::vector<float> Playground::predict(const ForwardCode& code, const TraceOptions& options) {
  Predictor predictor(weights, pool, shape, options, code);
  const Predictor::Prediction result = predictor.run(scene, step_key);
  return in_key_order<float>(share.comm, result.rows.keys, {result.values.data, result.values.size()},
                             result.values.width);
}

Differentiator Playground::differentiator(const ForwardCode& code, const TraceOptions& options,
                                          kernels::Loss loss) {
  const size_t width = Predictor(weights, pool, shape, options, code).run(scene).values.width;
  scene.forget("input/");
  scene.inputs["targets"] = [=, key = random_key(seed, "targets")](const Rows& rows) {
    Array<float> targets = seeded_rows(key, rows.keys, loss == kernels::Loss::cross_entropy ? 1 : width);
    for (float& target : targets) {
      const bool discrete =
          loss == kernels::Loss::cross_entropy || loss == kernels::Loss::binary_cross_entropy;
      const float known = discrete ? static_cast<float>(target > 0) : target;
      target = target < -1.2F ? NAN : known;
    }
    return targets;
  };
  return {weights, pool, shape, options, code, loss};
}

std::vector<float> Playground::gradient(const ForwardCode& code, const TraceOptions& options) {
  Differentiator compiled = differentiator(code, options);
  compiled.run(scene, step_key);
  return {compiled.gradient().begin(), compiled.gradient().end()};
}

Ledger Playground::ledger(const ForwardCode& code, const TraceOptions& options) {
  Predictor predictor(weights, pool, shape, options, code);
  predictor.run(scene, step_key);
  return predictor.cost(scene).ledger;
}

TensorError check_gradient(Playground& ground, Differentiator& differentiator) {
  Array<float>& weights = ground.weights.values;
  // Biases start at 0, which puts a node without inputs exactly on a ReLU's kink.
  const Array<float> jitter = seeded_rows(random_key(ground.seed, "jitter"), {0}, weights.size());
  for (size_t i = 0; i < jitter.size(); ++i) weights[i] += 0.05F * jitter[i];
  const auto evaluate = [&] {
    const double loss = differentiator.run(ground.scene, step_key);
    return LossAndGradient{loss, differentiator.gradient()};
  };
  if (std::ranges::all_of(evaluate().gradient, [](float value) { return value == 0; }))
    return {HUGE_VAL, "every tensor"};
  return compare_with_finite_differences(ground.weights, ground.seed, evaluate);
}

Soundness check_soundness(const Communicator& comm, const ForwardCode& code, const SoundnessCase& asked) {
  // With the tolerance of `Soundness::passes`, differences below 1e-6 of the largest gradient are rounding.
  constexpr double noise_floor = 1e-2;
  const TraceOptions as_written{.training = true, .optimised = false};
  Playground plain(small_graph({}, "block", asked), asked.features, asked.sparse, asked.seed);
  Playground cut(small_graph(comm, asked.partitioner, asked), asked.features, asked.sparse, asked.seed);
  Soundness result{
      .output_difference = relative_difference(cut.predict(code), plain.predict(code, as_written)),
      .same_ledger = cut.ledger(code) == plain.ledger(code, {.optimised = false})};
  // Float sums round relative to the largest terms, so only exact sums can be compared tensor by tensor.
  TensorError difference = compare_gradients(
      cut.weights, cut.gradient(code, {.training = true, .exact_sums = true}),
      plain.gradient(code, {.training = true, .optimised = false, .exact_sums = true}), noise_floor);
  difference.include(relative_difference(cut.gradient(code), plain.gradient(code, as_written)),
                     "all tensors");
  result.gradient_difference = difference.value;
  result.gradient_difference_tensor = difference.tensor_name;

  const auto watched = [&](const Learner& self, const Scope& weights) {
    const ModelOutput output = code(self, weights);
    result.gradient_is_estimate = ops::estimates_gradient(self.trace());
    return output;
  };
  Differentiator differentiator = cut.differentiator(watched, {.training = true});
  if (result.gradient_is_estimate) return result;
  const TensorError error = check_gradient(cut, differentiator);
  result.gradient_error = error.value;
  result.gradient_error_tensor = error.tensor_name;
  return result;
}

}  // namespace lockstep
