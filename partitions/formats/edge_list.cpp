// The edge-list format: SNAP, KONECT, CSV and TSV. The reader is in edge_table.cpp.
#include <fmt/format.h>

#include "partitions/formats/edge_table.hpp"
#include "partitions/formats/named_edges.hpp"

namespace lockstep {
namespace {

Graph read_edge_list(const Communicator& comm, const InputFile& file, const ReadOptions& options) {
  KnownNodes none;
  return read_edge_table(comm, file, options, none);
}

void write_edge_list(const Graph& graph, const std::string& path) {
  const std::string name = InputFile{path}.plain_name();
  const bool is_table = name.ends_with(".csv") || name.ends_with(".tsv");
  char delimiter = blanks;
  if (is_table) delimiter = name.ends_with(".csv") ? ',' : '\t';
  std::string head = graph.facts.directed ? fmt::format("{}\n", directed_comment) : "";
  const NamesInView get_name(graph);
  const bool has_numeric_name =
      std::ranges::any_of(graph.ids(), [&](GlobalId id) { return looks_numeric(get_name(id)); });
  if (!graph.names.are_numbers() && graph.comm.any(has_numeric_name))
    head += fmt::format("{}\n", text_names_comment);
  if (is_table || !graph.names.are_numbers()) {
    head += fmt::format(
        fmt::runtime(graph.facts.weighted ? "source{0}target{0}weight\n" : "source{0}target\n"), delimiter);
  } else if (graph.facts.weighted) {
    head += "# source target weight\n";  // three bare columns may be ambiguous; other programs skip a comment
  }
  std::string rows;
  const auto add_row = [&](GlobalId source, GlobalId target, double weight) {
    append_cell(rows, get_name(source), delimiter);
    rows.push_back(delimiter);
    append_cell(rows, get_name(target), delimiter);
    if (graph.facts.weighted) fmt::format_to(std::back_inserter(rows), "{}{}", delimiter, weight);
    rows.push_back('\n');
  };
  for_each_link(graph, add_row);
  // A loop is the only way in which this format can name an isolated node.
  for (size_t row = 0; row < graph.nodes.count(); ++row) {
    if (graph.ports.degree(row) == 0) add_row(graph.id(row), graph.id(row), 1);
  }
  write_file(graph.comm, path, head, rows);
}

/// Cytoscape's SIF: "SOURCE RELATION TARGET". A row with any other field count is an error.
Graph read_sif(const Communicator& comm, const InputFile& file, const ReadOptions& options) {
  KnownNodes none;
  return read_edge_table(comm, file, options, none,
                         [](EdgeListMetadata& metadata) { metadata.header = {"source", "", "target"}; });
}

const Register<GraphFormat> sif_format({.name = "sif",
                                        .summary = "Cytoscape SIF with one interaction per line",
                                        .suffixes = {".sif"},
                                        .read = read_sif,
                                        .has_attributes = true});
const Register<GraphFormat> edge_list_format(
    {.name = "edge-list",
     .summary = "an edge per line: SNAP, KONECT, CSV or TSV, with any node names",
     .suffixes = {".txt", ".csv", ".tsv", ".edges", ".edgelist", ".el", ".wel", ".cites"},
     .read = read_edge_list,
     .write = write_edge_list,
     .has_attributes = true});

}  // namespace
}  // namespace lockstep
