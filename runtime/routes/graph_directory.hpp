#pragma once

#include <map>

#include "partitions/mpi/shuffle.hpp"
#include "runtime/routes/scene.hpp"

namespace lockstep {

/// The graphs of a scene that have nodes on this rank, and a way for their nodes to pool what they know.
class GraphDirectory {
 public:
  explicit GraphDirectory(const Scene& scene)
      : comm_(scene.ranks_sharing_graphs()), graph_of_(scene.share.owned, 0) {
    std::map<uint64_t, uint32_t> places;
    for (size_t node = 0; node < graph_of_.size(); ++node) {
      const Address graph = scene.graph_home(node);
      graph_of_[node] = places.try_emplace(graph.key, homes_.size()).first->second;
      if (places.size() > homes_.size()) homes_.push_back(graph);
    }
  }

  const Communicator& comm() const { return comm_; }
  size_t graphs() const { return homes_.size(); }
  Address home_of(size_t graph) const { return homes_[graph]; }
  uint32_t graph_of(size_t node) const { return graph_of_[node]; }

  /// Collective: `own` has this rank's items for each of its graphs. Returns those of all ranks, sorted.
  template <class T>
  Lists<T> pooled(const Lists<T>& own) const {
    Shuffle shuffle(comm_, graphs(), [&](size_t graph) { return homes_[graph].rank; });
    const Array<uint64_t> keys = shuffle.send([&](size_t graph) { return homes_[graph].key; });
    const Lists<T> parts = shuffle.send_lists<T>([&](size_t graph) { return own[graph]; });
    std::map<uint64_t, std::vector<T>> whole;
    for (size_t part = 0; part < keys.size(); ++part) append(whole[keys[part]], parts[part]);
    for (auto& entry : whole) std::ranges::sort(entry.second);
    return shuffle.reply_lists<T>([&](size_t part) { return std::span<const T>(whole.at(keys[part])); });
  }

  /// Collective: how many nodes each graph has, over all ranks.
  Array<int64_t> sizes() const {
    Array<int64_t> counts(graphs(), 0);
    for (const uint32_t graph : graph_of_) ++counts[graph];
    const Lists<int64_t> parts = pooled(one_each(counts));
    for (size_t graph = 0; graph < graphs(); ++graph)
      counts[graph] = std::reduce(parts[graph].begin(), parts[graph].end());
    return counts;
  }

 private:
  Communicator comm_;
  Array<uint32_t> graph_of_;  // by owned node
  Array<Address> homes_;
};

inline const GraphDirectory& directory_of(Scene& scene) {
  return scene.planned("directory", [&] { return GraphDirectory(scene); });
}

/// Collective: by owned node, how many nodes its graph has.
inline Array<int64_t> graph_sizes(Scene& scene) {
  const GraphDirectory& directory = directory_of(scene);
  const Array<int64_t> sizes = directory.sizes();
  Array<int64_t> by_node(scene.share.owned);
  for (size_t node = 0; node < by_node.size(); ++node) by_node[node] = sizes[directory.graph_of(node)];
  return by_node;
}

}  // namespace lockstep
