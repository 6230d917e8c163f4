#include "partitions/formats/named_edges.hpp"

#include "partitions/graph/id_index.hpp"
#include "partitions/graph/name_spellings.hpp"
#include "partitions/support/errors.hpp"
#include "partitions/support/log.hpp"
#include "partitions/support/text.hpp"

namespace lockstep {

std::pair<EdgeList, NodeNames> NamedEdges::number(const Communicator& comm, Array<int64_t>* node_ids) && {
  const size_t end_count = ends.size();
  append(ends, nodes);
  EdgeList edges{.weights = std::move(weights), .weighted = weighted};
  NodeNames names = index_node_names(comm, ends, edges.ends);
  release(ends);
  if (node_ids != nullptr)
    node_ids->assign(edges.ends.data() + end_count, edges.ends.data() + edges.ends.size());
  edges.ends.resize(end_count);
  if (!weighted) edges.weights.clear();
  return {std::move(edges), std::move(names)};
}

NamesInView::NamesInView(const Graph& graph) {
  const Array<GlobalId> own = graph.ids();
  const IdIndex index{std::span<const GlobalId>(own), std::span<const GlobalId>(graph.ports.neighbours)};
  for (const int64_t id : index.ids()) ids_.push_back(global_id(id));
  names_ = graph.names.of(graph.comm, ids_);
}

std::string_view NamesInView::operator()(GlobalId id) const {
  const auto guess = static_cast<size_t>(id - ids_.front());
  const bool consecutive = guess < ids_.size() && ids_[guess] == id;
  return as_text(names_[consecutive ? guess : std::ranges::lower_bound(ids_, id) - ids_.begin()]);
}

void note_renumbering(const Graph& graph, int64_t first, std::string_view format) {
  if (graph.names.counts_from() == first) return;
  log_note(fmt::format("{} has no node names: the nodes are numbered from {} in the order of their names",
                       format, first));
}

}  // namespace lockstep
