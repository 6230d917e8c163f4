// Neighbour sampling (Hamilton, Ying and Leskovec 2017). A step learns on a batch of training nodes. Each
// picks a few of its neighbours, those that are new pick a few of theirs, and so on for each round of the
// model. A node that picks k of its d ports weighs each by d / k.
#include "experiments/sampling/sampler.hpp"
#include "partitions/support/random.hpp"
#include "partitions/support/registry.hpp"

namespace lockstep {
namespace {

class NeighbourSampler : public Sampler {
 public:
  NeighbourSampler(const Graph& /*graph*/, Settings settings, uint64_t /*seed*/)
      : batch_(settings.integer_or("batch", 512, 1, 1 << 30)) {
    if (settings.has("steps")) most_learners_ = batch_ * settings.integer("steps", 1, 1 << 30);
    for (const std::string& fanout : split(settings.text_or("fanout", "10"), '/')) {
      settings.set("fanout", fanout);
      fanouts_.push_back(settings.integer("fanout", 1));
    }
    if (fanouts_.empty())
      throw InputError("neighbours:fanout needs a number, or one for each hop as in 10/25");
  }

  void begin_run(WholeGraph& whole, uint64_t /*key*/) override {
    if (std::ssize(fanouts_) > std::max<int64_t>(1, whole.rounds)) {
      throw InputError("neighbours:fanout is given for {} hops, but the model looks {} far", fanouts_.size(),
                       whole.rounds);
    }
    training_.emplace(whole);
  }

  void for_each_sample(WholeGraph& whole, uint64_t key, const Visit& visit) override {
    const int64_t count = std::min(most_learners_, training_->count());
    for (int64_t begin = 0; begin < count; begin += batch_) {
      for (const auto drawn : training_->draw(key, begin, std::min(count, begin + batch_)))
        whole.cutter.add(drawn.node);
      visit(*around_batch(whole, hash_of(key, begin)));
    }
  }

 private:
  std::unique_ptr<Sample> around_batch(WholeGraph& whole, uint64_t key) const {
    SampleCutter& cutter = whole.cutter;
    const size_t learners = cutter.nodes().size();
    Lists<size_t> picked;
    Array<float> weights;
    for (int64_t hop = 0; hop < whole.rounds; ++hop) {
      const size_t fanout = fanouts_[std::min<size_t>(hop, fanouts_.size() - 1)];
      const size_t picked_before = picked.items.size();
      for (const LocalId node : std::span(cutter.nodes()).subspan(picked.size())) {
        const size_t degree = cutter.heard(node);
        const size_t count = std::min(fanout, degree);
        // Each port is as likely as the next, since the shuffle is turned by a uniform amount.
        Coins coins(key, whole.scene.share.ids[node]);
        const Permutation shuffle(coins(), degree);
        const size_t turn = coins.below(degree);
        for (size_t i = 0; i < count; ++i) {
          picked.items.push_back(cutter.heard_port(node, count == degree ? i : (shuffle(i) + turn) % degree));
          weights.push_back(static_cast<float>(degree) / static_cast<float>(count));
        }
        std::sort(picked.items.data() + picked.offsets.back(), picked.items.data() + picked.items.size());
        picked.close_list();
      }
      cutter.add_far_ends(std::span(picked.items).subspan(picked_before));
    }
    picked.offsets.resize(cutter.nodes().size() + 1, picked.items.size());
    auto sample = whole.sample_of(cutter.cut(picked), learners);
    sample->port_weights = std::move(weights);
    return sample;
  }

  int64_t batch_;
  int64_t most_learners_ = Settings::unbounded;  // in an epoch
  std::vector<size_t> fanouts_;                  // by hop; the last goes on
  std::optional<TrainingNodes> training_;
};

const Register<SamplerKind> neighbours_sampler_kind(
    {"neighbours",
     "batches of training nodes with a few neighbours at each hop",
     {"batch", "fanout", "steps"},
     make_sampler<NeighbourSampler>});

}  // namespace
}  // namespace lockstep
