// graph6: one graph per line, as its node count and the upper triangle of its matrix, six bits to a
// character. A file is read as the disjoint union of its graphs.
#include "partitions/formats/graph_format.hpp"
#include "partitions/formats/named_edges.hpp"

namespace lockstep {
namespace {

constexpr std::string_view graph6_banner = ">>graph6<<";
constexpr int zero = 63;                // the character for six zero bits
constexpr int64_t most_nodes = 258047;  // with a four-character count; such a line is already 5 GB

int64_t characters_for(int64_t nodes) { return (nodes * (nodes - 1) / 2 + 5) / 6; }

/// Takes the count off the front of a line, and checks the rest against it.
int64_t take_node_count(std::string_view& line) {
  if (line.starts_with(':') || line.starts_with('&'))
    throw BadLine("this is sparse6 or digraph6, not graph6");
  if (std::ranges::any_of(line, [](char c) { return c < zero || c > '~'; })) {
    throw BadLine("graph6 has only the characters from ? to ~");
  }
  const size_t digits = line.starts_with('~') ? 3 : 1;
  line.remove_prefix(digits / 3);
  if (line.size() < digits) throw BadLine("the node count is cut short");
  int64_t nodes = 0;
  for (const char c : line.substr(0, digits)) nodes = nodes * 64 + (c - zero);
  line.remove_prefix(digits);
  if (nodes > most_nodes) throw BadLine("more than {} nodes", most_nodes);
  if (static_cast<int64_t>(line.size()) != characters_for(nodes)) {
    throw BadLine("{} nodes need {} characters, but there are {}", nodes, characters_for(nodes), line.size());
  }
  return nodes;
}

bool is_graph6(std::string_view beginning) {
  std::string_view line = first_content_line(beginning, "");
  if (line.starts_with(graph6_banner)) return true;
  try {
    return take_node_count(line) > 1;
  } catch (const BadLine&) {
    return false;
  }
}

struct Graphs {
  EdgeList edges;
  Array<int64_t> graph_of;
  int64_t count = 0;

  void add_line(std::string_view line) {
    line = trimmed(line);
    if (line.starts_with(graph6_banner)) line.remove_prefix(graph6_banner.size());
    if (line.empty()) return;
    const int64_t nodes = take_node_count(line);
    const auto first = static_cast<int64_t>(graph_of.size());
    size_t bit = 0;
    for (int64_t column = 1; column < nodes; ++column) {
      for (int64_t row = 0; row < column; ++row, ++bit) {
        if (((line[bit / 6] - zero) & (32 >> bit % 6)) != 0) edges.add(first + row, first + column);
      }
    }
    graph_of.insert(graph_of.end(), nodes, count++);
  }

  void shift(int64_t nodes, int64_t graphs) {
    for (int64_t& end : edges.ends) end += nodes;
    for (int64_t& graph : graph_of) graph += graphs;
  }
};

Graph read_graph6(const Communicator& comm, const InputFile& file, const ReadOptions& options) {
  const TextFile text(comm, file);
  Graphs all;
  for (Graphs& piece :
       text.parse<Graphs>(1, [](Graphs& graphs, std::string_view line) { graphs.add_line(line); })) {
    piece.shift(static_cast<int64_t>(all.graph_of.size()), all.count);
    append(all.edges.ends, piece.edges.ends);
    append(all.graph_of, piece.graph_of);
    all.count += piece.count;
  }
  const Ranges nodes = Ranges::of_counts(comm, all.graph_of.size());
  const Ranges graphs = Ranges::of_counts(comm, all.count);
  if (graphs.total() == 0) throw InputError("{} holds no graph", text.label());
  all.shift(nodes.begin(), graphs.begin());
  Graph graph =
      finish_graph(comm, std::move(all.edges), NodeNames(nodes.total(), 0), Declared::undirected, options);
  graph.graph_of = Table<int64_t>{nodes, 1, std::move(all.graph_of)}.recut(comm, graph.nodes);
  graph.graph_count = graphs.total();
  return graph;
}

/// The text of all graphs, from the whole union's edges and its nodes' graphs.
std::string encode(const Array<int64_t>& ends, const Array<int64_t>& graph_of, int64_t graph_count) {
  std::vector<int64_t> sizes(graph_count, 0);
  Array<int64_t> place(graph_of.size());
  for (size_t node = 0; node < graph_of.size(); ++node) place[node] = sizes[graph_of[node]]++;
  std::string text;
  std::vector<size_t> starts;
  for (const int64_t nodes : sizes) {
    if (nodes > most_nodes)
      throw InputError("graph6 is written for at most {} nodes, not {}", most_nodes, nodes);
    require_memory(3.0 * static_cast<double>(text.size() + characters_for(nodes)), "the graph6 text");
    if (nodes >= zero)
      text += {'~', static_cast<char>(zero + (nodes >> 12)), static_cast<char>(zero + (nodes >> 6) % 64)};
    text.push_back(static_cast<char>(zero + nodes % 64));
    starts.push_back(text.size());
    text.append(characters_for(nodes), zero).push_back('\n');
  }
  for (size_t i = 0; i < ends.size(); i += 2) {
    const int64_t column = place[ends[i + 1]];
    const int64_t bit = column * (column - 1) / 2 + place[ends[i]];
    char& character = text[starts[graph_of[ends[i]]] + bit / 6];
    character = static_cast<char>(character + (32 >> bit % 6));
  }
  return text;
}

void write_graph6(const Graph& graph, const std::string& path) {
  if (graph.facts.directed || graph.facts.weighted) {
    throw InputError(
        "graph6 holds undirected graphs without weights only; write GraphML or Matrix Market instead");
  }
  note_renumbering(graph, 0, "graph6");
  EdgeList edges;
  for_each_link(graph,
                [&](GlobalId source, GlobalId target, double /*weight*/) { edges.add(source, target); });
  const Array<int64_t> ends = graph.comm.gather(edges.ends);
  const Array<int64_t> graph_of = graph.comm.gather(
      graph.graph_of.empty() ? Array<int64_t>(graph.nodes.count(), 0) : graph.graph_of.values);
  std::string text;
  graph.comm.on_root([&] { text = encode(ends, graph_of, graph.graph_count); });
  write_file(graph.comm, path, text);
}

const Register<GraphFormat> graph6_format(
    {"graph6", "graph6, one graph per line", {".g6", ".graph6"}, is_graph6, read_graph6, write_graph6});

}  // namespace
}  // namespace lockstep
