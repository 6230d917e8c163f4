#pragma once

#include <functional>
#include <map>

#include "partitions/formats/graph_format.hpp"

namespace lockstep {

/// The nodes and edges of a format that declares its nodes and is parsed on the root rank: GraphML, GEXF,
/// GML, Pajek and node-link JSON. All strings are copied.
class GraphDocument {
 public:
  using Parser = std::function<void(std::string_view text, GraphDocument& document)>;

  /// Collective: calls `parse` on the root with the file's content, and builds the graph.
  static Graph read(const Communicator& comm, const InputFile& file, const ReadOptions& options,
                    const Parser& parse);

  /// Edges refer to `id`. The names replace the ids in the graph if every node has one and all are distinct.
  void add_node(std::string_view id, std::string_view name = {});
  /// Without `is_directed`, the edge has the document's `direction`.
  void add_edge(std::string_view source, std::string_view target, std::optional<bool> is_directed = {});
  /// Sets an attribute of the edge added last.
  void set_attribute(std::string_view name, std::string_view value);
  void set_attribute_default(std::string_view name, std::string_view value);

  const std::string& get_label() const { return label_; }

  Declared direction = Declared::undirected;

 private:
  struct AttributeValues {
    std::vector<std::pair<size_t, double>> values;  // by ascending edge index
    std::optional<double> default_value;
    std::string error;  // describes the first value that cannot be a weight
  };

  std::string describe_edge(size_t edge) const;
  Array<int64_t> resolve_endpoints() const;
  /// Sets `edges.weights`, and returns the graph's `weight_error`.
  std::string assign_weights(const ReadOptions& options, EdgeList& edges) const;
  /// Collective: sets `ids` to the global id of each node.
  NodeNames index_nodes(const Communicator& comm, Array<int64_t>& ids) const;

  std::string label_;
  Texts node_ids_;
  Texts node_names_;
  Texts endpoints_;
  std::vector<std::optional<bool>> is_directed_;
  std::map<std::string, AttributeValues> attributes_;  // by lowercase name
};

}  // namespace lockstep
