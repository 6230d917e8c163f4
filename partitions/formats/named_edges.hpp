#pragma once

#include <string_view>

#include "partitions/graph/graph.hpp"

namespace lockstep {

/// Edges whose ends are still the file's names. The texts must outlive it.
struct NamedEdges {
  Array<std::string_view> ends;
  Array<double> weights;
  Array<std::string_view> nodes;  // named apart from any edge; they may be isolated
  bool weighted = false;          // the same on all ranks

  /// Collective: numbers the nodes. `node_ids`, if given, receives the ids of `nodes`.
  std::pair<EdgeList, NodeNames> number(const Communicator& comm, Array<int64_t>* node_ids = nullptr) &&;
};

/// The names of a rank's nodes and of their neighbours, for writers.
class NamesInView {
 public:
  /// Collective.
  explicit NamesInView(const Graph& graph);
  std::string_view operator()(GlobalId id) const;

 private:
  Array<GlobalId> ids_;
  Texts names_;
};

/// Says on the log that a format which only numbers its nodes drops this graph's names.
void note_renumbering(const Graph& graph, int64_t first, std::string_view format);

}  // namespace lockstep
