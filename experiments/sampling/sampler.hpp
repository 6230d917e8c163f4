#pragma once

#include "experiments/sampling/sample_cutter.hpp"
#include "experiments/tasks/examples.hpp"
#include "runtime/routes/scene.hpp"

namespace lockstep {

/// One rank's part of the graph of a training step.
struct Sample {
  explicit Sample(Share part) : share(std::move(part)) {}
  Sample(const Sample&) = delete;
  Sample& operator=(const Sample&) = delete;

  Share share;
  Scene scene{share};
  Array<LocalId> origins;     // each node in the whole share; empty if the nodes are clusters
  Array<float> targets;       // NaN where nothing is to be learned
  Array<float> loss_weights;  // by node
  // Only from a sampler that `weighs_ports`.
  Array<float> whole_degrees;
  Array<float> port_weights;
};

/// What a sampler draws from.
struct WholeGraph {
  const Scene& scene;
  const Examples& examples;
  bool classifies;
  int64_t rounds;  // of the model
  SampleCutter cutter{scene.share};

  /// Collective: with the nodes' features and degrees, and the labels of training nodes among the first
  /// `learners`, at weight 1.
  std::unique_ptr<Sample> sample_of(const SampleCutter::Cut& cut,
                                    size_t learners = std::numeric_limits<size_t>::max()) const;
};

/// Makes the graphs of the steps, which are the same on any layout. All members are collective.
class Sampler {
 public:
  using Visit = std::function<void(Sample&)>;
  virtual ~Sampler() = default;

  /// After each choice of a split. `whole` lasts as long as the sampler.
  virtual void begin_run(WholeGraph& whole, uint64_t key) = 0;
  /// One epoch. Every sample has something to learn.
  virtual void for_each_sample(WholeGraph& whole, uint64_t key, const Visit& visit) = 0;
};

struct SamplerKind {
  static constexpr const char* kind = "sampler";
  std::string name;
  std::string summary;
  std::vector<std::string> parameters;
  /// Collective. It sees the graph before that is partitioned.
  std::unique_ptr<Sampler> (*make)(const Graph&, const Settings&, uint64_t seed);
  bool weighs_ports = true;  // see sampled_ports.hpp
  bool keeps_nodes = true;   // false if the sample's nodes are clusters
};

template <class Kind>
std::unique_ptr<Sampler> make_sampler(const Graph& graph, const Settings& settings, uint64_t seed) {
  return std::make_unique<Kind>(graph, settings, seed);
}

/// The training nodes in seeded order, without any rank listing them all.
class TrainingNodes {
 public:
  /// Collective.
  explicit TrainingNodes(const WholeGraph& whole);

  int64_t count() const { return homes_.rows.total(); }
  struct Drawn {
    int64_t place;
    LocalId node;
  };
  /// Collective: those that this rank owns among the places from `begin` up to `end`. After its last place
  /// the order starts again.
  Array<Drawn> draw(uint64_t key, int64_t begin, int64_t end) const;

 private:
  Communicator comm_;
  Table<RemoteRow> homes_;  // in the order of ids
};

}  // namespace lockstep
