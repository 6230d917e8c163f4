// GraphSAINT (Zeng et al. 2020). A step learns on the subgraph induced by short random walks from training
// nodes. Beforehand N such samples are drawn, to count how often each node and port occurs. The port from u
// to v then weighs C(v) / C(u, v), and v's loss N / C(v). All counts include the step's own sample, so none
// is 0.
#include "experiments/sampling/sampler.hpp"
#include "partitions/mpi/job_memory.hpp"
#include "partitions/support/random.hpp"
#include "partitions/support/registry.hpp"

namespace lockstep {
namespace {

class SaintSampler : public Sampler {
 public:
  SaintSampler(const Graph& graph, const Settings& settings, uint64_t /*seed*/) {
    constexpr int64_t most_roots = 3000;
    roots_ =
        settings.integer_or("roots", std::clamp<int64_t>(graph.facts.nodes / 10, 1, most_roots), 1, 1 << 30);
    length_ = settings.integer_or("length", 2, 1, 1000);
    coverage_ = settings.integer_or("coverage", 25, 1, 10'000);
    constexpr double bytes_per_walk = 80;
    require_job_memory(graph.comm, bytes_per_walk * static_cast<double>(roots_), "a step's walks");
  }

  void begin_run(WholeGraph& whole, uint64_t key) override {
    const Share& share = whole.scene.share;
    training_.emplace(whole);
    node_counts_.assign(share.owned, 1);
    port_counts_.assign(share.ports.neighbours.size(), 1);
    samples_ = 1;
    for (int64_t seen = 0; samples_ <= coverage_ || seen < coverage_ * training_->count(); ++samples_) {
      const SampleCutter::Cut cut = walked(whole, hash_of(key, samples_), 0);
      for (const LocalId node : cut.nodes) ++node_counts_[node];
      for (const size_t port : cut.ports.items) ++port_counts_[port];
      seen += static_cast<int64_t>(share.comm.sum(cut.nodes.size()));
    }
  }

  void for_each_sample(WholeGraph& whole, uint64_t key, const Visit& visit) override {
    // On average the walks of an epoch take as many nodes as there are training nodes.
    for (int64_t begin = 0; begin * (length_ + 1) < training_->count(); begin += roots_) {
      const SampleCutter::Cut cut = walked(whole, key, begin);
      const auto sample = whole.sample_of(cut);
      // The trainer divides by the labels in the sample, where the estimate divides by all.
      const int64_t labelled =
          whole.scene.share.comm.sum<int64_t>(std::ranges::count(sample->loss_weights, 1.0F));
      const double scale = static_cast<double>(samples_ * labelled) / static_cast<double>(training_->count());
      sample->port_weights.reserve(cut.heard.size());
      for (size_t row = 0; row < cut.nodes.size(); ++row) {
        const auto count = static_cast<float>(node_counts_[cut.nodes[row]]);
        sample->loss_weights[row] *= static_cast<float>(scale) / count;
        for (const size_t port : cut.ports[row])
          sample->port_weights.push_back(count / static_cast<float>(port_counts_[port]));
      }
      visit(*sample);
    }
  }

 private:
  /// The walks go against the arcs, to where a node's messages come from.
  SampleCutter::Cut walked(WholeGraph& whole, uint64_t key, int64_t begin) const {
    const Share& share = whole.scene.share;
    SampleCutter& cutter = whole.cutter;
    Array<TrainingNodes::Drawn> walks = training_->draw(key, begin, begin + roots_);
    for (int64_t step = 0;; ++step) {
      for (const auto& walk : walks) cutter.add(walk.node);
      if (step == length_) return cutter.cut_induced();
      Array<size_t> exits;
      std::erase_if(walks, [&](const auto& walk) { return cutter.heard(walk.node) == 0; });
      for (const auto& [number, node] : walks)
        exits.push_back(cutter.heard_port(node, Coins(hash_of(key, step), number).below(cutter.heard(node))));
      Array<RemoteRow> next(walks.size());
      std::ranges::transform(exits, next.begin(),
                             [&](size_t port) { return cutter.home(share.ports.neighbours[port]); });
      walks = Shuffle(share.comm, next.size(), [&](size_t i) { return next[i].rank; }).send([&](size_t i) {
        return TrainingNodes::Drawn{walks[i].place, local_id(next[i].row)};
      });
    }
  }

  int64_t roots_;
  int64_t length_;
  int64_t coverage_;
  std::optional<TrainingNodes> training_;
  int64_t samples_ = 0;
  Array<uint32_t> node_counts_;
  Array<uint32_t> port_counts_;
};

const Register<SamplerKind> saint_sampler_kind({"saint",
                                                "GraphSAINT: the subgraphs that short random walks induce",
                                                {"roots", "length", "coverage"},
                                                make_sampler<SaintSampler>});

}  // namespace
}  // namespace lockstep
