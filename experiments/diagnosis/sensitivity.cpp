#include "experiments/diagnosis/sensitivity.hpp"

#include <cmath>

#include "experiments/diagnosis/watched_model.hpp"
#include "models/problems/searches.hpp"
#include "partitions/support/random.hpp"
#include "runtime/routes/graph_directory.hpp"
#include "runtime/training/lengths.hpp"

namespace lockstep {
namespace {

/// Collective: this rank's probes, by turn. Each graph has one in each turn, until it has no nodes left.
Lists<LocalId> draw_probes(const Share& share, const GraphDirectory& graphs, size_t turns, uint64_t key) {
  const auto lot_of = [&](size_t node) { return mix(key + share.ids[node]); };  // no two are equal
  Lists<uint64_t> lots = group_items<uint64_t>(graphs.graphs(), [&](auto emit) {
    for (size_t node = 0; node < share.owned; ++node) emit(graphs.graph_of(node), lot_of(node));
  });
  Lists<uint64_t> lowest;
  for (size_t graph = 0; graph < lots.size(); ++graph) {
    const std::span own(lots.items.data() + lots.offsets[graph], lots[graph].size());
    const auto kept = own.first(std::min(turns, own.size()));
    std::ranges::nth_element(own, kept.end());
    lowest.push_back(kept);
  }
  const Lists<uint64_t> order = graphs.pooled(lowest);
  return group_items<LocalId>(turns, [&](auto emit) {
    for (LocalId node{}; node < share.owned; ++node) {
      const auto drawn = order[graphs.graph_of(node)];
      const auto turn = static_cast<size_t>(std::ranges::lower_bound(drawn, lot_of(node)) - drawn.begin());
      if (turn < turns) emit(turn, node);
    }
  });
}

std::span<float> row_of(Features& features, size_t node) {
  const size_t width = features.shape.width;
  if (!features.shape.sparse) return std::span(features.values).subspan(node * width, width);
  return std::span(features.values).subspan(features.columns.offsets[node], features.columns[node].size());
}

class Prober {
 public:
  Prober(ModelOnData& model, const SensitivityPlan& plan)
      : task_(model.task()),
        plan_(plan),
        key_(random_key(model.network().seed, "probes")),
        watched_(model, WatchedModel::Values::outputs),
        pairs_(plan.radius + 2, 0),
        changes_(plan.radius + 2, 0) {}

  Sensitivity run() && {
    if (watched_.widths().empty()) return {};
    task_.for_each_scene(Coverage::everything, [&](Scene& scene) { probe(scene); });
    const Communicator& comm = task_.share().comm;
    comm.reduce(Reduction::sum, pairs_);
    comm.reduce(Reduction::sum, changes_);
    const double listeners = comm.sum(listeners_);
    const double typical_length = std::sqrt(comm.sum(squared_lengths_) / listeners);
    for (size_t hops = 0; hops < pairs_.size(); ++hops) {
      changes_[hops] /= pairs_[hops] * typical_length;
      pairs_[hops] /= listeners;
    }
    return {std::move(pairs_), std::move(changes_)};
  }

 private:
  void probe(Scene& scene) {
    const Share& share = scene.share;
    const Predictor::Prediction whole = watched_.run(scene);
    const size_t width = whole.values.width;
    Array<size_t> listeners;
    Array<float> before;
    for (size_t node = 0; node < share.owned; ++node) {
      if (plan_.labelled_nodes_only &&
          task_.examples().role(task_.example_at(whole.rows, node)) == Role::none)
        continue;
      const std::span output(whole.values.row(node), width);
      listeners.push_back(node);
      append(before, output);
      squared_lengths_ += squared_length(output);
    }
    listeners_ += static_cast<double>(listeners.size());

    const GraphDirectory graphs(scene);
    const Array<int64_t> sizes = graphs.sizes();
    const int64_t turns = std::min(plan_.probes, share.comm.max(sizes.empty() ? 0 : std::ranges::max(sizes)));
    const Lists<LocalId> probes = draw_probes(share, graphs, turns, key_);
    for (int64_t turn = 0; turn < turns; ++turn) {
      const Array<int64_t> hops = hops_along_arcs(share, probes[turn], plan_.radius);
      const Tile after = run_without(scene, probes[turn]);
      for (size_t i = 0; i < listeners.size(); ++i) {
        const size_t node = listeners[i];
        const int64_t size = sizes[graphs.graph_of(node)];
        if (turn >= size) continue;
        const double stands_for = static_cast<double>(size) / static_cast<double>(std::min(size, turns));
        pairs_[hops[node]] += stands_for;
        changes_[hops[node]] +=
            stands_for * std::sqrt(squared_distance({after.row(node), width}, {&before[i * width], width}));
      }
    }
  }

  Tile run_without(Scene& scene, std::span<const LocalId> nodes) {
    Features& features = watched_.features_of(scene);
    Lists<float> inputs;
    for (const LocalId node : nodes) {
      inputs.push_back(row_of(features, node));
      std::ranges::fill(row_of(features, node), 0);
    }
    const Tile outputs = watched_.run(scene).values;
    for (size_t i = 0; i < nodes.size(); ++i)
      std::ranges::copy(inputs[i], row_of(features, nodes[i]).begin());
    return outputs;
  }

  Task& task_;
  const SensitivityPlan& plan_;
  uint64_t key_;
  WatchedModel watched_;
  std::vector<double> pairs_;
  std::vector<double> changes_;
  double listeners_ = 0;
  double squared_lengths_ = 0;
};

}  // namespace

Sensitivity measure_sensitivity(ModelOnData& model, const SensitivityPlan& plan) {
  return Prober(model, plan).run();
}

}  // namespace lockstep
