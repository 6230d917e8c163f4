#pragma once

#include "support/commands.hpp"

namespace lockstep::test {

/// Collective: all rows of `table`.
template <class T>
Array<T> gather_values(const Table<T>& table) {
  return world().gather_everywhere(table.values);
}

/// A CSV table with `header`, whose row i is the node name i followed by `rows[i]`.
inline std::string make_node_table(const std::string& header, const std::vector<std::string>& rows) {
  std::string table = "node," + header + "\n";
  for (size_t node = 0; node < rows.size(); ++node) table += fmt::format("{},{}\n", node, rows[node]);
  return table;
}

/// The edge list of the path 0, 1, ..., `node_count` - 1.
inline std::string make_path_edges(size_t node_count) {
  std::string edges;
  for (size_t node = 1; node < node_count; ++node) edges += fmt::format("{},{}\n", node - 1, node);
  return edges;
}

}  // namespace lockstep::test
