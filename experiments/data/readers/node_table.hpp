#pragma once

#include "experiments/data/readers/text_table.hpp"
#include "partitions/graph/graph.hpp"

namespace lockstep {

/// The column whose heading says that it names nodes.
std::optional<size_t> find_key_column(const std::vector<std::string>& header);

/// A table with a row per node, keyed by the node's name, of which each rank holds some rows.
class NodeTable : public TextTable {
 public:
  /// Collective. The names are in the column headed `key`, or else in one headed like "node", or else the
  /// first.
  NodeTable(const Communicator& comm, const InputFile& file, std::optional<bool> has_header,
            const std::string& key, bool may_be_empty = false);

  /// All columns but the key and an unnamed index.
  const std::vector<size_t>& value_columns() const { return value_columns_; }

  // All collective, and for this rank's rows. The texts last as long as the table.
  Array<std::string_view> names() { return texts(key_column_); }
  /// The ids of the rows' nodes; an unknown node is an error.
  Array<int64_t> find_nodes(const Graph& graph);
  /// Refuses a node with two rows and, if `complete`, a node with none.
  void require_one_row_each(const Graph& graph, const Array<int64_t>& ids, bool complete) const;

 private:
  std::vector<size_t> value_columns_;
};

}  // namespace lockstep
