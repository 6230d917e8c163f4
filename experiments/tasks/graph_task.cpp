// Labelled graphs of a collection, or their labelled nodes, in mini-batches. A batch is the same on any rank
// count; each rank runs the nodes that it owns of the batch's graphs.
#include "experiments/tasks/task.hpp"
#include "partitions/graph/id_index.hpp"
#include "partitions/graph/subgraph_cutter.hpp"

namespace lockstep {
namespace {

class GraphTask : public Task {
 public:
  GraphTask(Dataset& data, Settings& settings, const PartitionOptions& partition, bool training)
      : graphs_(data.graph.graph_count),
        batch_size_(settings.integer_or("batch-size", data.graph.graph_count, 1)),
        has_overlays_(!model_of(settings).is_plain_layer()),
        labels_nodes_(subject_of(settings) == Subject::node) {
    const Communicator comm = data.graph.comm;
    prediction_rows_ = labels_nodes_ ? data.graph.facts.nodes : data.graph.graph_count;
    if (training && !labels_nodes_) {
      if (!data.labels_graphs) throw InputError("{} has no labels on its graphs", data.label);
      Array<int64_t> ids(graphs_);
      std::iota(ids.begin(), ids.end(), 0);
      examples_ = Examples(Communicator(), std::move(ids), data.labels.width,
                           comm.gather_everywhere(data.labels.values),
                           comm.gather_everywhere(data.split.values), !data.split.empty());
      examples_.interpret(data, settings);
    }
    distribute(data, settings, partition, training);
    if (training && labels_nodes_) {
      take_node_examples(data, settings);
      for (uint32_t node = 0; node < share_.owned; ++node) node_with_id_[share_.ids[node]] = node;
    }
    graph_of_ = data.graph.graph_of.empty() ? Array<int64_t>(share_.with_ghosts(), 0)
                                            : data.graph.graph_of.fetch(comm, share_.ids);
    members_ = group_items<LocalId>(graphs_, [&](auto emit) {
      for (LocalId node{}; node < share_.with_ghosts(); ++node) emit(graph_of_[node], node);
    });
    find_homes();
    cutter_.emplace(share_);
  }

  size_t example_at(const Rows& rows, size_t row) const override {
    return labels_nodes_ ? node_with_id_.at(static_cast<int64_t>(rows.keys[row])) : rows.keys[row];
  }

  void choose_split(const SplitChoice& choice, uint64_t seed) override {
    Task::choose_split(choice, seed);
    training_graphs_ = graphs_where([](Role role) { return role == Role::train; });
    only_batch_.reset();
    kept_coverage_.reset();
  }

  std::span<const size_t> training_graphs() const override { return training_graphs_; }
  void visit_graphs(std::span<const size_t> graphs, const Visit& visit) override {
    visit(batch_of(graphs)->scene);
  }

  void for_each_training_scene(uint64_t key, const Visit& visit) override {
    const Array<size_t>& graphs = training_graphs_;
    if (graphs.size() <= batch_size_) {
      if (!only_batch_) only_batch_ = batch_of(graphs);
      return visit(only_batch_->scene);
    }
    const Permutation shuffle(key, graphs.size());
    Array<size_t> chosen;
    for (size_t i = 0; i < graphs.size(); ++i) {
      chosen.push_back(graphs[shuffle(i)]);
      if (chosen.size() == batch_size_ || i + 1 == graphs.size())
        visit(batch_of(std::exchange(chosen, {}))->scene);
    }
  }

  void for_each_scene(Coverage coverage, const Visit& visit) override {
    // The routes of an overlay are too large to keep for all held-out graphs.
    if (coverage == Coverage::everything || has_overlays_)
      return for_each_batch_of(coverage, [&](auto batch) { visit(batch->scene); });
    if (std::exchange(kept_coverage_, coverage) != coverage) {
      kept_batches_.clear();
      for_each_batch_of(coverage, [&](auto batch) { kept_batches_.push_back(std::move(batch)); });
    }
    for (const auto& batch : kept_batches_) visit(batch->scene);
  }

 private:
  struct Batch {
    explicit Batch(Share part) : share(std::move(part)) {}
    Share share;
    Scene scene{share};
  };

  /// A graph's row lies on the lowest rank that has any of its nodes.
  void find_homes() {
    const Communicator& comm = share_.comm;
    homes_.assign(graphs_, comm.size());
    for (const int64_t graph : std::span(graph_of_).first(share_.owned)) homes_[graph] = comm.rank();
    const Array<int64_t> own = homes_;
    comm.reduce(Reduction::min, homes_);
    cuts_graphs_ = comm.any(!std::ranges::equal(
        own, homes_, [&](int64_t here, int64_t home) { return here == comm.size() || here == home; }));
  }

  /// Collective: the graphs with an example whose role passes.
  template <class Test>
  Array<size_t> graphs_where(const Test& test) const {
    Array<int64_t> passing(graphs_, 0);
    for (size_t example = 0; example < (labels_nodes_ ? share_.owned : graphs_); ++example)
      passing[labels_nodes_ ? graph_of_[example] : example] += test(examples_.role(example)) ? 1 : 0;
    if (labels_nodes_) share_.comm.reduce(Reduction::sum, passing);
    Array<size_t> graphs;
    for (size_t graph = 0; graph < graphs_; ++graph) {
      if (passing[graph] > 0) graphs.push_back(graph);
    }
    return graphs;
  }

  std::unique_ptr<Batch> batch_of(std::span<const size_t> graphs) {
    Array<size_t> ascending(graphs.begin(), graphs.end());
    std::ranges::sort(ascending);
    Array<LocalId> nodes;
    for (const size_t graph : ascending) append(nodes, members_[graph]);
    if (!std::ranges::is_sorted(nodes)) std::ranges::stable_sort(nodes);
    SubgraphCutter::Subgraph part = cutter_->cut(nodes);
    auto batch = std::make_unique<Batch>(std::move(part.share));
    const auto owned = std::span(nodes).first(batch->share.owned);
    Scene& scene = batch->scene;
    scene.node_features = scene_.node_features.select(owned);
    scene.port_features = scene_.port_features.select(part.whole_ports);
    scene.cuts_graphs = cuts_graphs_;
    scene.graph_of.reserve(owned.size());
    for (const LocalId node : owned)
      scene.graph_of.push_back(
          {static_cast<int>(homes_[graph_of_[node]]), static_cast<uint64_t>(graph_of_[node])});
    add_targets(scene);
    return batch;
  }

  /// Without gradients or batch statistics, a batch's size is free to suit the cache. Overlays have many rows
  /// for each node, so there --batch-size must bound the memory.
  void for_each_batch_of(Coverage coverage, const std::function<void(std::unique_ptr<Batch>)>& use) {
    constexpr size_t nodes_per_rank = 4096;
    size_t size = 1 + nodes_per_rank * share_.comm.size() * graphs_ / (share_.facts.nodes + 1);
    if (has_overlays_) size = std::min(size, batch_size_);
    const Array<size_t> graphs = graphs_where([coverage](Role role) { return covers(coverage, role); });
    for (size_t begin = 0; begin < graphs.size(); begin += size)
      use(batch_of(std::span(graphs).subspan(begin, std::min(size, graphs.size() - begin))));
  }

  size_t graphs_;
  size_t batch_size_;
  bool has_overlays_;
  bool labels_nodes_;
  IntegerMap<uint32_t> node_with_id_;
  Array<int64_t> graph_of_;  // of owned nodes and ghosts
  Lists<LocalId> members_;   // the same, by graph
  Array<int64_t> homes_;
  bool cuts_graphs_ = false;
  std::optional<SubgraphCutter> cutter_;
  Array<size_t> training_graphs_;
  std::unique_ptr<Batch> only_batch_;  // kept with its routes, if all training graphs fit in one
  std::vector<std::unique_ptr<Batch>> kept_batches_;  // the last that were scored, with their routes
  std::optional<Coverage> kept_coverage_;
};

}  // namespace

std::unique_ptr<Task> graph_task(Dataset& data, Settings& settings, const PartitionOptions& partition,
                                 bool training) {
  return std::make_unique<GraphTask>(data, settings, partition, training);
}

}  // namespace lockstep
