// Training on a coarse graph, whose nodes are clusters of matched nodes. A cluster acts as its mean member:
// it has their mean features and degree, and its port to a cluster, itself included, weighs as much as the
// mean number of edges that lead there. Its label is its training nodes' commonest class, or else their mean.
#include "experiments/sampling/cluster_pool.hpp"
#include "experiments/sampling/sampler.hpp"
#include "partitions/support/random.hpp"
#include "partitions/support/registry.hpp"

namespace lockstep {
namespace {

using CoarseEntry = ClusterPool::Entry;

class CoarseSampler : public Sampler {
 public:
  CoarseSampler(const Graph& graph, Settings settings, uint64_t seed)
      : clusters_(clusters_at_ratio(graph, settings.fill_from({{"ratio", "0.5"}}), seed)) {}

  void begin_run(WholeGraph& whole, uint64_t /*key*/) override {
    const ClusterPool pool(whole.scene.share, clusters_);
    if (!coarse_) pool_graph(whole.scene, pool);
    pool_labels(whole, pool);
    coarse_->scene.forget("input/");
  }

  void for_each_sample(WholeGraph& /*whole*/, uint64_t /*key*/, const Visit& visit) override {
    visit(*coarse_);
  }

 private:
  void pool_graph(const Scene& fine, const ClusterPool& pool) {
    ClusterPool::CoarseGraph graph = pool.graph(fine.port_features, true);
    coarse_ = std::make_unique<Sample>(std::move(graph.share));
    coarse_->scene.node_features = pool.mean(fine.node_features);
    coarse_->scene.port_features = std::move(graph.port_features);
    coarse_->port_weights = std::move(graph.edges);
    const Ports<LocalId>& ports = coarse_->share.ports;
    for (size_t cluster = 0; cluster < pool.count(); ++cluster) {
      const auto size = static_cast<float>(pool.size(cluster));
      const auto weights =
          std::span(coarse_->port_weights).subspan(ports.offsets[cluster], ports.degree(cluster));
      coarse_->whole_degrees.push_back(std::accumulate(weights.begin(), weights.end(), 0.0F) / size);
      for (float& weight : weights) weight /= size;
    }
  }

  /// A training node's entries: 1 in column -1, and then a vote for its class, or else 1 and the value for
  /// each known label.
  static Lists<CoarseEntry> ballots(const WholeGraph& whole) {
    Lists<CoarseEntry> rows;
    for (size_t node = 0; node < whole.scene.share.owned; rows.close_list(), ++node) {
      if (whole.examples.role(node) != Role::train) continue;
      rows.items.push_back({-1, 1});
      const std::span<const float> label = whole.examples.label(node);
      if (whole.classifies) rows.items.push_back({static_cast<int64_t>(label[0]), 1});
      for (int64_t i = 0; !whole.classifies && i < std::ssize(label); ++i) {
        if (!std::isnan(label[i]))
          append(rows.items, std::array{CoarseEntry{2 * i, 1}, CoarseEntry{2 * i + 1, label[i]}});
      }
    }
    return rows;
  }

  /// A cluster's loss counts once for each of its training nodes.
  void pool_labels(const WholeGraph& whole, const ClusterPool& pool) {
    const size_t width = whole.examples.width();
    const Lists<CoarseEntry> sums = pool.sum(ballots(whole));
    coarse_->targets.assign(pool.count() * width, NAN);
    coarse_->loss_weights.assign(pool.count(), 0);
    int64_t labelled = 0;
    for (size_t cluster = 0; cluster < pool.count(); ++cluster) {
      if (sums[cluster].empty()) continue;
      ++labelled;
      coarse_->loss_weights[cluster] = static_cast<float>(sums[cluster].front().value);
      const std::span<const CoarseEntry> votes = sums[cluster].subspan(1);
      float* const target = &coarse_->targets[cluster * width];
      if (whole.classifies) *target = static_cast<float>(commonest(votes, coarse_->share.ids[cluster]));
      for (size_t i = 0; !whole.classifies && i < votes.size(); i += 2)
        target[votes[i].column / 2] = static_cast<float>(votes[i + 1].value / votes[i].value);
    }
    const double scale = static_cast<double>(coarse_->share.comm.sum(labelled)) /
                         static_cast<double>(whole.examples.count(Role::train));
    for (float& weight : coarse_->loss_weights) weight *= static_cast<float>(scale);
  }

  /// Pairs often tie, and must not all favour one class.
  static int64_t commonest(std::span<const CoarseEntry> votes, GlobalId cluster) {
    const auto standing = [cluster](const CoarseEntry& vote) {
      return std::pair(vote.value, hash_of(cluster, vote.column));
    };
    return std::ranges::max(votes, {}, standing).column;
  }

  Clusters clusters_;
  std::unique_ptr<Sample> coarse_;
};

const Register<SamplerKind> coarse_sampler_kind(
    {.name = "coarse",
     .summary = "one coarse graph of matched nodes, with pooled features and labels",
     .parameters = {"ratio"},
     .make = make_sampler<CoarseSampler>,
     .keeps_nodes = false});

}  // namespace
}  // namespace lockstep
