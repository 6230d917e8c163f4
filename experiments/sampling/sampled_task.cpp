// Labelled nodes of one graph, of which each training step sees a sample. Evaluation sees the whole.
#include "experiments/sampling/sampler.hpp"
#include "experiments/tasks/task.hpp"
#include "experiments/training/worker_options.hpp"
#include "partitions/support/random.hpp"
#include "runtime/learned/sampled_ports.hpp"

namespace lockstep {
namespace {

void require_samplable(const Dataset& data, const Settings& settings, const SamplerKind& kind) {
  if (subject_of(settings) != Subject::node || data.graph.graph_count > 1)
    throw InputError("--sample is for the nodes of one graph; a collection is cut up by --batch-size");
  if (!model_of(settings).is_plain_layer())
    throw InputError("--sample is for stacks of plain layers, and {} is none", settings.text("model"));
  const std::string augmentation = settings.text_or("augment", "none");
  if (augmentation == "ports" || (augmentation == "ids" && !kind.keeps_nodes))
    throw InputError("--sample {} does not keep the {} that --augment reads", kind.name, augmentation);
  Options by_example = WorkerOptions::declared();
  by_example.push_back({.name = "noisy-copies"});
  for (const Option& option : by_example) {
    if (settings.has(option.name) && !kind.keeps_nodes)
      throw InputError("--sample {} pools the training nodes, and --{} needs them apart", kind.name,
                       option.name);
  }
}

int64_t rounds_of(const Settings& settings, const DataShape& shape) {
  Weights weights(0);
  Trace trace(weights, shape, {});
  return network(Learner(trace), Scope(trace), model_of(settings), settings, Subject::node,
                 settings.integer("outputs", 1))
      .prediction->round;
}

class SampledTask : public Task {
 public:
  SampledTask(Dataset& data, Settings& settings, const PartitionOptions& partition)
      : kind_(Registry<SamplerKind>::get(Settings::spec_name(settings.text("sample")))) {
    require_samplable(data, settings, kind_);
    if (data.graph.facts.nodes == 0) throw InputError("{} has no node to sample", data.label);
    sampler_ =
        kind_.make(data.graph, Settings::of_spec(settings.text("sample"), kind_.parameters), partition.seed);
    distribute(data, settings, partition, true);
    prediction_rows_ = share_.facts.nodes;
    take_node_examples(data, settings);
    const bool classifies = objective_of(settings) == Objective::classification;
    balances_ = classifies && settings.flag("balance");
    whole_.emplace(WholeGraph{scene_, examples_, classifies, rounds_of(settings, shape_)});
  }

  bool weighs_ports() const override { return kind_.weighs_ports; }
  size_t example_at(const Rows& /*rows*/, size_t row) const override {
    return visited_ == nullptr ? row : size_t{visited_->origins.at(row)};
  }

  void choose_split(const SplitChoice& choice, uint64_t seed) override {
    Task::choose_split(choice, seed);
    run_to_begin_ = random_key(seed, "samples");
  }

  void for_each_training_scene(uint64_t key, const Visit& visit) override {
    // Not before now, since the labels may change after the split.
    if (run_to_begin_) sampler_->begin_run(*whole_, *std::exchange(run_to_begin_, std::nullopt));
    ++epochs_;
    sampler_->for_each_sample(*whole_, key, [&](Sample& sample) {
      ++steps_;
      nodes_ += sample.share.owned;
      ports_ += sample.share.ports.neighbours.size();
      add_inputs(sample);
      visited_ = &sample;
      visit(sample.scene);
      visited_ = nullptr;
    });
  }

  std::map<std::string, double> step_sizes() const override {
    const auto per_step = [this](size_t own) {
      return static_cast<double>(share_.comm.sum(own)) / static_cast<double>(steps_);
    };
    if (steps_ == 0) return {};
    return {{"steps_per_epoch", static_cast<double>(steps_) / static_cast<double>(epochs_)},
            {"nodes_per_step", per_step(nodes_)},
            {"ports_per_step", per_step(ports_)}};
  }

 private:
  /// A cluster has all its ports, each weighted by the edges that it stands for.
  Array<float> compute_weighted_degrees(const Sample& sample) const {
    const Scene& scene = kind_.keeps_nodes ? scene_ : sample.scene;
    const Ports<LocalId>& ports = scene.share.ports;
    Array<float> degrees;
    for (size_t row = 0; row < sample.share.owned; ++row) {
      const size_t node = kind_.keeps_nodes ? size_t{sample.origins[row]} : row;
      double degree = 0;
      for (size_t port = ports.offsets[node]; port < ports.offsets[node + 1]; ++port) {
        if (includes(ports.direction(port), Direction::in))
          degree += scene.port_features.values[port] * (kind_.keeps_nodes ? 1 : sample.port_weights[port]);
      }
      degrees.push_back(static_cast<float>(degree));
    }
    return degrees;
  }

  void add_inputs(Sample& sample) const {
    auto& inputs = sample.scene.inputs = scene_.inputs;
    inputs["targets"] = [&](const Rows& /*rows*/) { return sample.targets; };
    inputs[whole_degrees_input] = [&](const Rows& /*rows*/) { return sample.whole_degrees; };
    inputs[port_weights_input] = [&](const Rows& /*rows*/) { return sample.port_weights; };
    inputs[weighted_degrees_input] = [this, &sample](const Rows& /*rows*/) {
      return compute_weighted_degrees(sample);
    };
    inputs["loss weights"] = [this, &sample](const Rows& /*rows*/) {
      Array<float> weights = sample.loss_weights;
      for (size_t row = 0; balances_ && row < weights.size(); ++row) {
        if (weights[row] > 0)
          weights[row] *= static_cast<float>(class_weights_.at(static_cast<size_t>(sample.targets[row])));
      }
      return weights;
    };
  }

  const SamplerKind& kind_;
  std::unique_ptr<Sampler> sampler_;
  std::optional<WholeGraph> whole_;
  bool balances_ = false;
  std::optional<uint64_t> run_to_begin_;
  const Sample* visited_ = nullptr;
  size_t epochs_ = 0;
  size_t steps_ = 0;
  size_t nodes_ = 0;  // this rank's, over all steps
  size_t ports_ = 0;
};

}  // namespace

std::unique_ptr<Task> sampled_task(Dataset& data, Settings& settings, const PartitionOptions& partition) {
  return std::make_unique<SampledTask>(data, settings, partition);
}

}  // namespace lockstep
