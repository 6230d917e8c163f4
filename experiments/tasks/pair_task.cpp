// Predictions about pairs of nodes: the label of an edge, or whether there is one. A pair lies on the rank
// whose range holds its first node, and its two ends reach it by a collective.
#include "experiments/data/edge_attributes.hpp"
#include "experiments/data/feature_names.hpp"
#include "experiments/tasks/task.hpp"
#include "partitions/support/random.hpp"

namespace lockstep {
namespace {

class PairTask : public Task {
 public:
  PairTask(Dataset& data, Settings& settings, const PartitionOptions& partition, bool training)
      : comm_(data.graph.comm), nodes_(data.graph.nodes) {
    Array<double> weights;
    const bool predicts_links = training && subject_of(settings) == Subject::link;
    const Graph& graph = data.graph;
    if (predicts_links && graph.graph_count > 1)
      throw InputError("link prediction needs one graph, and {} is a collection", data.label);
    // An edge's partner shares its first node, so that must not always be the one with the lower id.
    const auto flipped = [&](GlobalId low, GlobalId high) {
      return predicts_links && hash_of(low, high) % 2 == 0;
    };
    for_each_link(
        graph,
        [&](GlobalId source, GlobalId target, double weight) {
          ends_[0].push_back(source);
          ends_[1].push_back(target);
          weights.push_back(weight);
        },
        flipped);
    edges_ = weights.size();
    const Ranges edges = Ranges::of_counts(comm_, edges_);
    prediction_rows_ = edges.total();
    Array<int64_t> ids(edges_);
    std::iota(ids.begin(), ids.end(), edges.begin());
    if (training && subject_of(settings) == Subject::edge) label_edges(data, settings, ids, weights);
    if (predicts_links) hold_out_edges(data, settings, ids, weights, partition.seed);
    scene_.pairs.keys.assign(ids.begin(), ids.end());
    distribute(data, settings, partition, training);

    Array<RemoteRow> places;
    for (uint32_t node = 0; node < share_.owned; ++node) places.push_back({comm_.rank(), node});
    directory_ = Table<RemoteRow>::scattered(comm_, nodes_, 1, share_.owned_ids(), places);
    locate_ends();
  }

  void choose_split(const SplitChoice& choice, uint64_t seed) override {
    if (has_non_edges_ && choice.folds > 0)
      throw InputError("link prediction has no --folds; repeat it with another --seed");
    Task::choose_split(choice, seed);
  }

  void for_each_training_scene(uint64_t key, const Visit& visit) override {
    if (has_non_edges_) {
      draw_non_edges(key, [&](size_t pair) { return examples_.role(pair) == Role::train; });
      locate_ends();
    }
    visit(scene_);
  }

 private:
  /// The label is the edge weight, or else the first edge feature. The model sees no weights or edge
  /// features.
  void label_edges(Dataset& data, Settings& settings, const Array<int64_t>& ids,
                   const Array<double>& port_values) {
    if (settings.flag("edge-weights"))
      throw InputError("--task edge predicts the edge weights, so --edge-weights cannot make them an input");
    data.graph.require_resolved_weights();
    if (!data.graph.facts.weighted) throw InputError("{} has no edge labels or weights to learn", data.label);
    Array<float> labels;
    if (has_edge_weights(data)) {
      append(labels, get_port_weights(data, port_values));
    } else {
      const RawFeatures& features = data.edge_features;
      const Table<float> table =
          features.categories.empty() ? features.numbers : features.categories.as<float>();
      const Array<float> rows = table.fetch(comm_, Array<int64_t>(port_values.begin(), port_values.end()));
      const size_t one_hot_width =
          count_leading_categories(split(data.defaults.text_or("edge-feature-names", ""), ','));
      if (one_hot_width > 0)
        throw InputError("{}: --task edge needs a numeric label column; select it with --columns",
                         data.label);
      for (size_t edge = 0; edge < port_values.size(); ++edge) labels.push_back(rows[edge * table.width]);
    }
    data.edge_features = {};
    data.edge_weights = {};
    data.edge_feature_error.clear();
    data.graph.facts.weighted = false;
    data.graph.ports.weights = {};
    examples_ = Examples(comm_, ids, 1, std::move(labels), {}, false);
    examples_.interpret({.label = data.label, .labels_are_names = true}, settings);
  }

  /// Validation and test edges leave the graph. Each edge gets a partner: its first node with a
  /// non-neighbour.
  void hold_out_edges(Dataset& data, Settings& settings, Array<int64_t>& ids, const Array<double>& weights,
                      uint64_t seed) {
    const Permutation shuffle(random_key(seed, "held-out edges"), prediction_rows_);
    EdgeList kept{.weighted = data.graph.facts.weighted, .directed = data.graph.facts.directed};
    Array<Role> roles(2 * edges_);
    for (size_t edge = 0; edge < edges_; ++edge) {
      constexpr std::array held_out{Role::test, Role::test, Role::valid};  // of every twenty
      const uint64_t lot = shuffle(ids[edge]) % 20;
      roles[edge] = roles[edges_ + edge] = lot < held_out.size() ? held_out.at(lot) : Role::train;
      ids.push_back(prediction_rows_ + ids[edge]);
      if (roles[edge] != Role::train) continue;
      kept.add(ends_[0][edge], ends_[1][edge]);
      if (kept.weighted) kept.weights.push_back(weights[edge]);
    }
    known_ports_ = std::move(data.graph.ports);
    std::string weight_error = std::move(data.graph.weight_error);
    data.graph = build_graph(comm_, std::move(kept), std::move(data.graph.names));
    data.graph.weight_error = std::move(weight_error);

    Array<float> labels(2 * edges_, 0);
    std::fill_n(labels.begin(), edges_, 1.0F);
    examples_ = Examples(comm_, ids, 1, std::move(labels), std::move(roles), true);
    settings.fill_from({{"objective", "multi-label"}}).choice("objective", {"multi-label"});
    examples_.interpret({.label = data.label}, settings);
    has_non_edges_ = true;
    for (Array<int64_t>& ends : ends_) append(ends, Array<int64_t>(ends));
    scene_.pairs.keys.assign(ids.begin(), ids.end());
    draw_non_edges(random_key(seed, "non-edges"), [](size_t /*pair*/) { return true; });
    // Training must not know the held-out edges: sparing them as non-edges would give them away.
    known_ports_ = data.graph.ports;
  }

  /// A node that is adjacent to nearly all others may get one of them; after so many tries that is rare.
  template <class Test>
  void draw_non_edges(uint64_t key, const Test& redrawn) {
    constexpr int most_tries = 64;
    for (size_t pair = edges_; pair < 2 * edges_; ++pair) {
      Coins coins(key, scene_.pairs.keys[pair]);
      const int64_t source = ends_[0][pair];
      for (int tries = 0; redrawn(pair) && tries < most_tries; ++tries) {
        const GlobalId other = global_id(ends_[1][pair] = static_cast<int64_t>(coins.below(nodes_.total())));
        if (other != source && !std::ranges::binary_search(known_ports_.of(source - nodes_.begin()), other))
          break;
      }
    }
  }

  void locate_ends() {
    for (size_t end = 0; end < 2; ++end) {
      Lists<RemoteRow>& places = scene_.pair_ends.at(end);
      places.items = directory_.fetch(comm_, ends_.at(end));
      places.offsets.resize(places.items.size() + 1);
      std::iota(places.offsets.begin(), places.offsets.end(), 0);
    }
    scene_.forget("pairs/end 1");
  }

  Communicator comm_;
  Ranges nodes_;
  size_t edges_ = 0;  // the leading pairs
  bool has_non_edges_ = false;
  std::array<Array<int64_t>, 2> ends_;
  Ports<GlobalId> known_ports_;  // the edges that are not drawn as non-edges
  Table<RemoteRow> directory_;
};

}  // namespace

std::unique_ptr<Task> pair_task(Dataset& data, Settings& settings, const PartitionOptions& partition,
                                bool training) {
  return std::make_unique<PairTask>(data, settings, partition, training);
}

}  // namespace lockstep
