#pragma once

#include "partitions/formats/graph_format.hpp"
#include "partitions/io/table_layout.hpp"

namespace lockstep {

/// The roles of an edge table's columns, as 0-based indices.
struct EdgeColumns {
  size_t source = 0;
  size_t target = 1;
  std::optional<size_t> weight = {};
  std::optional<size_t> direction = {};  // Gephi's "Type" or Cytoscape's "directed"
  std::optional<size_t> node_id = {};    // Neo4j's "_id", which declares a node in a row without endpoints
  std::string weight_key = {};           // non-empty if the `weight` column holds NetworkX attribute dicts
  std::string weight_error = {};         // for `Graph::weight_error`

  /// Throws InputError unless the header, `options.columns` or the table's shape determines the roles.
  static EdgeColumns of(const TableLayout& layout, const ReadOptions& options, const std::string& label);
};

/// Whether `cells` name a source and a target column.
bool is_edge_header(const std::vector<std::string>& cells);

/// Whether `cells` are 0, 1, 2, ..., the default header of a pandas data frame.
bool is_numbered_header(std::span<const std::string> cells);

/// Whether a cell of the `direction` column marks an arc. Empty if the value is unknown.
std::optional<bool> parse_edge_direction(std::string_view cell);

}  // namespace lockstep
