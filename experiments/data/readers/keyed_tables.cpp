#include "experiments/data/readers/keyed_tables.hpp"

#include "experiments/data/readers/edge_feature_columns.hpp"
#include "experiments/data/readers/feature_columns.hpp"
#include "experiments/data/readers/label_columns.hpp"
#include "experiments/data/readers/table_splits.hpp"
#include "partitions/support/log.hpp"

namespace lockstep {
namespace {

struct JoinedTable {
  NodeTable table;
  Array<int64_t> node_ids = {};  // of the local rows

  JoinedTable(const DataRequest& request, const InputFile& file)
      : table(request.comm, file, request.read.header, request.key_column) {}
};

std::optional<size_t> find_label_heading(const NodeTable& table) {
  return find_column(table.layout().header, {"label", "labels", "class", "target", "category"});
}

/// The value columns of `table` other than `excluded` and those of the split.
std::vector<size_t> get_remaining_columns(const NodeTable& table, std::vector<size_t> excluded) {
  append(excluded, find_split_columns(table));
  std::vector<size_t> columns = table.value_columns();
  std::erase_if(columns, [&](size_t column) { return std::ranges::contains(excluded, column); });
  return columns;
}

/// In a table of labels: the column with a label heading, or else all but the split.
std::vector<size_t> find_label_columns(const NodeTable& table) {
  if (const auto named = find_label_heading(table)) return {*named};
  std::vector<size_t> columns = get_remaining_columns(table, {});
  if (columns.empty()) throw InputError("{} has no column of labels", table.label());
  return columns;
}

/// The columns of `features` that would leak the labels: those with a label heading, or with the heading of a
/// label column of `labels`.
std::vector<size_t> find_leaking_columns(const NodeTable& features, const NodeTable& labels) {
  const std::vector<std::string>& headings = features.layout().header;
  std::vector<size_t> columns;
  for (const size_t column : find_label_columns(labels)) {
    if (column >= labels.layout().header.size() || looks_numeric(labels.layout().header[column])) continue;
    if (const auto same = find_column(headings, {labels.layout().header[column]})) columns.push_back(*same);
  }
  if (const auto named = find_label_heading(features); named && !std::ranges::contains(columns, *named))
    columns.push_back(*named);
  for (const size_t column : columns) {
    log_note(fmt::format("{}: the column {} is taken for a label, not a feature", features.label(),
                         in_quotes(headings[column])));
  }
  return columns;
}

void read_node_features(JoinedTable& joined, const std::vector<size_t>& label_columns, Dataset& data) {
  const FeatureColumns features =
      read_feature_columns(joined.table, get_remaining_columns(joined.table, label_columns));
  if (features.values.empty()) return;
  if (!features.names.empty()) data.defaults.set("feature-names", features.names);
  data.node_features.numbers = Table<float>::scattered(
      data.graph.comm, data.graph.nodes, features.values.width, joined.node_ids, features.values.values);
}

/// Collective: throws if a row of `table` would add an isolated node whose name suggests a row of totals or
/// units: "total", only punctuation, or a word among integer names. `degrees` are by local row.
void reject_summary_rows(NodeTable& table, const Array<size_t>& degrees, bool allows_text_names) {
  const Array<std::string_view> names = table.names();
  bool has_text_names = allows_text_names;
  for (size_t row = 0; row < names.size(); ++row)
    has_text_names = has_text_names || (degrees[row] > 0 && !looks_numeric(names[row]));
  has_text_names = table.comm().any(has_text_names);
  table.comm().together([&] {
    for (size_t row = 0; row < names.size(); ++row) {
      if (degrees[row] > 0 || looks_numeric(names[row])) continue;
      const bool is_summary =
          find_column({std::string(names[row])}, {"", "total", "grand total"}).has_value();
      if (has_text_names && (allows_text_names || !is_summary)) continue;
      throw InputError(
          "{}: {} is in no edge and does not look like a node name; remove its row, or pass --text-names",
          table.label(), in_quotes(names[row]));
    }
  });
}

/// In a table of edges, the nodes of the other tables exist even without edges.
Graph read_joined_graph(const DataRequest& request, const InputFile& file,
                        const std::vector<JoinedTable*>& tables, UnusedEdgeColumns& unused) {
  const Communicator& comm = request.comm;
  const GraphFormat* format = nullptr;
  comm.together([&] { format = &choose_format(file, request.read.format); });
  KnownNodes known;
  for (JoinedTable* joined : tables) append(known.names, joined->table.names());
  const bool is_edge_table = format->name == "edge-list";
  Graph graph = is_edge_table ? read_edge_table(comm, file, request.read, known, {}, &unused)
                              : read_graph(comm, file, request.read);
  if (tables.empty()) return graph;
  if (is_edge_table && graph.facts.links + graph.dropped_loops == 0)
    throw InputError("{} holds no edges", file.label());
  Table<size_t> degrees{graph.nodes, 1, {}};
  for (size_t row = 0; row < graph.nodes.count(); ++row) degrees.values.push_back(graph.ports.degree(row));
  for (JoinedTable* joined : tables) {
    const std::string& source = joined->table.label();
    joined->node_ids = joined->table.find_nodes(graph);
    joined->table.require_one_row_each(graph, joined->node_ids, false);
    const Array<size_t> row_degrees = degrees.fetch(comm, joined->node_ids);
    const auto isolated_count = comm.sum<int64_t>(std::ranges::count(row_degrees, 0));
    if (isolated_count == 0) continue;
    if (graph.facts.links > 0 && isolated_count == comm.sum<int64_t>(std::ssize(joined->node_ids)))
      throw InputError("none of the nodes in {} has an edge in {}; do both spell the names alike?", source,
                       file.label());
    if (is_edge_table && graph.facts.links > 0)
      reject_summary_rows(joined->table, row_degrees, request.read.text_names);
    log_note(fmt::format("{}: {} of its nodes have no edges", source, isolated_count));
  }
  return graph;
}

}  // namespace

Dataset read_keyed_tables(const DataRequest& request, const KeyedFiles& files) {
  std::optional<JoinedTable> features;
  std::optional<JoinedTable> labels;
  std::optional<JoinedTable> split_table;
  std::vector<JoinedTable*> tables;
  if (files.features) tables.push_back(&features.emplace(request, *files.features));
  if (files.labels) tables.push_back(&labels.emplace(request, *files.labels));
  if (files.split_table) tables.push_back(&split_table.emplace(request, *files.split_table));
  UnusedEdgeColumns unused;
  Dataset data{.graph = read_joined_graph(request, files.edges, tables, unused)};
  if (request.graph_only) return data;
  read_edge_feature_columns(request, files.edges, unused, data);
  if (split_table && find_split_columns(split_table->table).empty())
    throw InputError("{} needs a column 'split', or train_mask, val_mask and test_mask",
                     files.split_table->label());
  for (JoinedTable* joined : tables) read_split_columns(joined->table, joined->node_ids, data);
  read_split_lists(files.split_lists, data);
  if (labels)
    read_label_columns(request, labels->table, find_label_columns(labels->table), labels->node_ids, data);
  if (!features) return data;
  std::vector<size_t> label_columns;
  if (labels) {
    label_columns = find_leaking_columns(features->table, labels->table);
  } else if (const auto column = files.features_end_with_label ? features->table.value_columns().back()
                                                               : find_label_heading(features->table)) {
    label_columns = {*column};
    read_label_columns(request, features->table, label_columns, features->node_ids, data);
  }
  read_node_features(*features, label_columns, data);
  // LINQS files cite papers that they do not describe.
  if (!files.features_end_with_label && !data.node_features.empty())
    features->table.require_one_row_each(data.graph, features->node_ids, true);
  return data;
}

}  // namespace lockstep
