#include "experiments/tasks/node_ids.hpp"

#include "partitions/support/errors.hpp"
#include "partitions/support/random.hpp"

namespace lockstep {

NodeIds::NodeIds(const Graph& graph) : starts_(graph.graph_count, graph.facts.nodes) {
  const Array<int64_t>& graph_of = graph.graph_of.values;
  if (graph.graph_of.empty()) starts_.assign(1, 0);
  for (size_t row = graph_of.size(); row-- > 0;) starts_[graph_of[row]] = graph.id(row);
  graph.comm.reduce(Reduction::min, starts_);
  const Array<int64_t> by_graph = starts_;
  std::ranges::sort(starts_);
  starts_.push_back(graph.facts.nodes);
  graph.comm.together([&] {
    for (size_t row = 0; row < graph_of.size(); ++row) {
      if (*(std::ranges::upper_bound(starts_, int64_t{graph.id(row)}) - 1) != by_graph[graph_of[row]])
        throw InputError("--augment ids needs each graph's nodes to be listed together");
    }
  });
}

float NodeIds::operator()(int64_t node) const {
  const auto next = std::ranges::upper_bound(starts_, node);
  const int64_t first = *(next - 1);
  const Permutation shuffle(hash_of(random_key(0, "ids"), first), *next - first);
  return static_cast<float>(shuffle(node - first)) / static_cast<float>(*next - first);
}

}  // namespace lockstep
