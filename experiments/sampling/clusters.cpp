// Cluster-GCN (Chiang et al. 2019). METIS cuts the graph into parts. A step learns on the subgraph that a few
// random parts induce, edges between them included, as if it were the whole graph.
#include "experiments/sampling/sampler.hpp"
#include "partitions/partitioners/coarsening.hpp"
#include "partitions/support/random.hpp"
#include "partitions/support/registry.hpp"

namespace lockstep {
namespace {

class ClusterSampler : public Sampler {
 public:
  ClusterSampler(const Graph& graph, const Settings& settings, uint64_t seed) {
    constexpr int64_t most_parts = 20'000;  // METIS gets 20 nodes for each
    constexpr int64_t usual_batch = 20;
    const int64_t most = std::min(most_parts, graph.facts.nodes);
    const int64_t usual_parts = std::min(most, std::max(usual_batch, graph.facts.nodes / 1000));
    const int64_t parts = settings.integer_or("parts", usual_parts, 1, most);
    batch_ = settings.integer_or("batch", std::clamp<int64_t>(parts / 4, 1, usual_batch), 1, parts);
    parts_ = metis_parts(graph, static_cast<int>(parts), seed);
  }

  void begin_run(WholeGraph& whole, uint64_t /*key*/) override {
    const Share& share = whole.scene.share;
    const Array<int64_t> part_of = parts_.of_node.fetch(share.comm, share.owned_ids());
    members_ = group_items<LocalId>(parts_.count, [&](auto emit) {
      for (LocalId node{}; node < share.owned; ++node) emit(part_of[node], node);
    });
    labelled_.assign(parts_.count, 0);
    for (size_t node = 0; node < share.owned; ++node)
      labelled_[part_of[node]] += whole.examples.role(node) == Role::train ? 1 : 0;
    share.comm.reduce(Reduction::sum, labelled_);
  }

  void for_each_sample(WholeGraph& whole, uint64_t key, const Visit& visit) override {
    const Permutation order(key, parts_.count);
    for (int64_t begin = 0; begin < parts_.count; begin += batch_) {
      std::vector<size_t> chosen;
      for (int64_t i = begin; i < std::min(parts_.count, begin + batch_); ++i) chosen.push_back(order(i));
      if (std::ranges::none_of(chosen, [this](size_t part) { return labelled_[part] > 0; })) continue;
      for (const size_t part : chosen) {
        for (const LocalId node : members_[part]) whole.cutter.add(node);
      }
      visit(*whole.sample_of(whole.cutter.cut_induced()));
    }
  }

 private:
  int64_t batch_;
  Clusters parts_;
  Lists<LocalId> members_;   // the owned nodes of each part
  Array<int64_t> labelled_;  // its training nodes on all ranks
};

const Register<SamplerKind> clusters_sampler_kind(
    {.name = "clusters",
     .summary = "Cluster-GCN: the subgraphs that a few METIS parts induce",
     .parameters = {"parts", "batch"},
     .make = make_sampler<ClusterSampler>,
     .weighs_ports = false});

}  // namespace
}  // namespace lockstep
