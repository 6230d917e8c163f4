// Adjacency lists: each line is a node followed by its neighbours, as NetworkX and Graphalytics write them.
#include <set>

#include "partitions/formats/graph_format.hpp"
#include "partitions/formats/named_edges.hpp"
#include "partitions/io/table_layout.hpp"

namespace lockstep {
namespace {

/// Rows of integers in three or more lengths, each starting with another node. An edge list with one bad
/// line has two lengths, and must get its error.
bool is_adjacency_list_beginning(std::string_view beginning) {
  std::set<size_t> lengths;
  std::set<std::string_view> nodes;
  for (Lines lines{beginning.substr(0, beginning.rfind('\n') + 1)}; !lines.empty();) {
    Words words(lines.next());
    const std::string_view node = words.next();
    if (node.empty() || node.starts_with('#')) continue;
    if (!plain_integer(node) || !nodes.insert(node).second) return false;
    size_t length = 0;
    for (; !words.empty(); ++length) {
      if (!plain_integer(words.next())) return false;
    }
    lengths.insert(length);
  }
  return lengths.size() >= 3;
}

/// A semicolon or a comma, if the first lines have one outside comments, and otherwise blanks.
char detect_adjacency_delimiter(const TextFile& text) {
  for (Lines lines = text.head(); !lines.empty();) {
    const std::string_view line = trimmed(lines.next());
    const size_t offset = line.find_first_of(",;#%");
    if (offset != std::string_view::npos && !starts_comment(line.substr(offset))) return line[offset];
  }
  return blanks;
}

struct AdjacencyRows {
  void parse_line(std::string_view line, char delimiter) {
    line = trimmed(line.substr(0, line.find(" #")));
    if (starts_comment(line)) return;
    std::string_view node;
    if (const std::string_view word = Words(line).next(); word.size() > 1 && word.ends_with(':')) {
      node = word.substr(0, word.size() - 1);
      edges.nodes.push_back(node);
      line.remove_prefix(word.size());
    }
    for (const std::string_view name : splitter.split(line, delimiter)) {
      if (name.empty()) continue;
      const bool is_quoted = line.contains('"');
      if (!is_quoted && (name.find_first_of("{}[](),;\t") != std::string_view::npos ||
                         (name.contains(' ') && plain_integer(Words(name).next())))) {
        throw BadLine(
            "{} is not a node name; an adjacency list has one separator and no attributes, and other "
            "names need double quotes",
            in_quotes(name));
      }
      if (node.empty()) {
        edges.nodes.push_back(node = name);
      } else {
        edges.ends.insert(edges.ends.end(), {node, name});
      }
    }
  }

  CellSplitter splitter;
  NamedEdges edges;
};

/// The number of the first line of data. Words above rows of integers are a header.
int64_t find_first_adjacency_line(const TextFile& text, std::optional<bool> has_header) {
  int64_t first_line = 0;
  bool is_first_row_text = false;
  bool are_other_rows_integers = false;
  for (Lines lines = text.head(); !lines.empty();) {
    const std::string_view line = trimmed(lines.next());
    if (line.empty() || starts_comment(line)) continue;
    if (first_line == 0) {
      first_line = lines.number - 1;
      is_first_row_text = line.find_first_of("0123456789") != 0;
      continue;
    }
    are_other_rows_integers = line.find_first_not_of("0123456789 \t,;:") == std::string_view::npos;
    if (!are_other_rows_integers) break;
  }
  if (!has_header && is_first_row_text && are_other_rows_integers) {
    throw InputError(
        "{}, line {}: text above rows of integers could be a header or a node; pass --header yes or "
        "--header no",
        text.label(), first_line);
  }
  return first_line + (has_header == true ? 1 : 0);
}

Graph read_adjacency_list(const Communicator& comm, const InputFile& file, const ReadOptions& options) {
  const TextFile text(comm, file);
  const char delimiter = detect_adjacency_delimiter(text);
  const auto pieces = text.parse<AdjacencyRows>(
      find_first_adjacency_line(text, options.header),
      [delimiter](AdjacencyRows& rows, std::string_view line) { rows.parse_line(line, delimiter); });
  NamedEdges all;
  for (const AdjacencyRows& piece : pieces) {
    append(all.nodes, piece.edges.nodes);
    append(all.ends, piece.edges.ends);
  }
  auto [edges, names] = std::move(all).number(comm);
  if (names.count() == 0) throw InputError("{} holds no nodes", file.label());
  if (!options.directed) edges.fold_if_symmetric(comm);
  return finish_graph(comm, std::move(edges), std::move(names), Declared::nothing, options);
}

const Register<GraphFormat> adjacency_list_format({.name = "adjacency-list",
                                                   .summary = "a node and its neighbours per line",
                                                   .suffixes = {".adjlist", ".adj", "-input"},
                                                   .recognises = is_adjacency_list_beginning,
                                                   .read = read_adjacency_list});

}  // namespace
}  // namespace lockstep
