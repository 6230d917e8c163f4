#include "experiments/data/readers/node_table.hpp"

#include <set>

namespace lockstep {
namespace {

bool could_be_names(const TableLayout& layout, size_t column) {
  std::set<std::string_view> seen;
  return std::ranges::all_of(layout.sample, [&](const std::vector<std::string>& row) {
    return column < row.size() && (plain_integer(row[column]) || !looks_numeric(row[column])) &&
           seen.insert(row[column]).second;
  });
}

}  // namespace

std::optional<size_t> find_key_column(const std::vector<std::string>& header) {
  return find_column(header, {"node", "node id", "id", "node name", "name", "vertex", "vertex id"});
}

NodeTable::NodeTable(const Communicator& comm, const InputFile& file, std::optional<bool> has_header,
                     const std::string& key, bool may_be_empty)
    : TextTable(
          comm, file,
          [](const std::vector<std::string>& cells) { return cells.size() > 1 && find_key_column(cells); },
          has_header) {
  const std::vector<std::string>& header = layout().header;
  const auto named = key.empty() ? find_key_column(header) : find_column(header, {key});
  if (!named && !key.empty()) throw InputError("{} has no column headed {}", label(), in_quotes(key));
  if (!named && header.size() > 2 && header[0].empty() && could_be_names(layout(), 1)) {
    throw InputError(
        "{}: the names could be in its unnamed first column or in {}; head that column 'node', or pass "
        "--key-column",
        label(), in_quotes(header[1]));
  }
  set_key_column(named.value_or(0));
  for (size_t column = 0; column < layout().columns; ++column) {
    if (column != key_column_ && (header.empty() || !header[column].empty()))
      value_columns_.push_back(column);
  }
  if (value_columns_.empty() || (layout().sample.empty() && !may_be_empty))
    throw InputError("{} needs rows of a node's name and its values", label());
}

Array<int64_t> NodeTable::find_nodes(const Graph& graph) {
  const Array<std::string_view> given = names();
  Array<int64_t> ids = graph.names.find(graph.comm, given);
  graph.comm.together([&] {
    const auto unknown = std::ranges::find(ids, -1);
    if (unknown != ids.end())
      throw InputError("{}: the graph has no node {}", label(), in_quotes(given[unknown - ids.begin()]));
  });
  return ids;
}

void NodeTable::require_one_row_each(const Graph& graph, const Array<int64_t>& ids, bool complete) const {
  const Communicator& comm = graph.comm;
  Shuffle shuffle(comm, ids.size(), [&](size_t i) { return graph.nodes.owner(ids[i]); });
  Array<int64_t> rows(graph.nodes.count(), 0);
  for (const int64_t id : shuffle.send([&](size_t i) { return ids[i]; })) ++rows[id - graph.nodes.begin()];
  const auto refuse = [&](const auto& is_wrong, std::string_view problem) {
    const auto wrong = std::ranges::find_if(rows, is_wrong);
    const int64_t node =
        comm.min(wrong == rows.end() ? graph.facts.nodes : graph.nodes.begin() + (wrong - rows.begin()));
    if (node < graph.facts.nodes)
      throw InputError("{} has {} for node {}", label(), problem,
                       in_quotes(graph.names.of(comm, global_id(node))));
  };
  refuse([](int64_t count) { return count > 1; }, "more than one row");
  if (complete) refuse([](int64_t count) { return count == 0; }, "no row");
}

}  // namespace lockstep
