// METIS graph files: a header "nodes edges [fmt [ncon]]", then line i lists the neighbours of node i.
// Node sizes and node weights are read and left out.
#include <fmt/format.h>

#include <cmath>

#include "partitions/formats/graph_format.hpp"
#include "partitions/formats/named_edges.hpp"
#include "partitions/graph/graph_memory.hpp"

namespace lockstep {
namespace {

struct MetisHeader {
  int64_t nodes = 0;
  int64_t edges = 0;
  int64_t leading_numbers = 0;  // a node's size and weights
  bool weighted = false;
  int64_t first_row = 0;
};

bool is_metis_comment(std::string_view line) { return trimmed(line).starts_with('%'); }

MetisHeader read_metis_header(const TextFile& text) {
  MetisHeader header;
  Lines head = text.head();
  head.for_each(text.label(), [&](std::string_view line) {
    if (is_metis_comment(line) || trimmed(line).empty()) return true;
    Words words(line);
    header.nodes = words.integer("node count", 0);
    header.edges = words.integer("edge count", 0, std::numeric_limits<int64_t>::max() / 2);
    const int64_t code = words.empty() ? 0 : words.integer("format code", 0, 111);
    if (code % 10 > 1 || code / 10 % 10 > 1)
      throw BadLine("the format code {} is not made of 0s and 1s", code);
    const int64_t constraints = words.empty() ? 1 : words.integer("number of node weights", 0, 1024);
    words.expect_end();
    header.leading_numbers = code / 100 + code / 10 % 10 * std::max<int64_t>(constraints, 1);
    header.weighted = code % 10 == 1;
    header.first_row = head.number;
    return false;
  });
  if (header.first_row == 0) throw InputError("{} has no METIS header", text.label());
  return header;
}

/// Each edge once. Returns the node count too.
std::pair<EdgeList, int64_t> read_edges(const TextFile& text) {
  const Communicator& comm = text.comm();
  const MetisHeader header = read_metis_header(text);
  require_graph_fits(comm, {static_cast<double>(header.nodes), static_cast<double>(header.edges)},
                     text.label());

  std::vector<int64_t> first_nodes = text.parse<int64_t>(
      header.first_row, [](int64_t& rows, std::string_view line) { rows += is_metis_comment(line) ? 0 : 1; });
  const Ranges rows =
      Ranges::of_counts(comm, std::accumulate(first_nodes.begin(), first_nodes.end(), int64_t{0}));
  std::exclusive_scan(first_nodes.begin(), first_nodes.end(), first_nodes.begin(), rows.begin());

  std::vector<EdgeList> parts(text.piece_count());
  std::atomic<uint64_t> asymmetry = 0;
  std::atomic<int64_t> listed = 0;
  text.for_each_piece(header.first_row, [&](size_t piece, Lines& lines) {
    EdgeList edges;
    // Only touched pages take memory, so the first piece reserves room for all that will join it.
    edges.ends.reserve(
        std::min<size_t>(2 * header.edges, lines.text.size() / 2 * (piece == 0 ? parts.size() : 1)));
    uint64_t balance = 0;
    int64_t count = 0;
    int64_t node = first_nodes[piece] - 1;
    lines.for_each(text.label(), [&](std::string_view line) {
      if (is_metis_comment(line)) return;
      Words words(line);
      if (++node >= header.nodes) {
        if (!words.empty()) throw BadLine("a row beyond the {} nodes that the header declares", header.nodes);
        return;
      }
      for (int64_t i = 0; i < header.leading_numbers; ++i) words.real("node weight");
      for (; !words.empty(); ++count) {
        const int64_t neighbour = words.integer("neighbour", 1, header.nodes) - 1;
        const double weight = header.weighted ? words.real("weight") : 1;
        balance += EdgeList::signed_hash(node, neighbour, weight);
        if (node <= neighbour) edges.add(node, neighbour);
        if (node <= neighbour && header.weighted) edges.weights.push_back(weight);
      }
    });
    parts[piece] = std::move(edges);
    asymmetry += balance;
    listed += count;
  });
  const int64_t arcs = comm.sum(listed.load());
  // The empty row of a last, isolated node is lost when an editor trims the final newline.
  const bool complete =
      rows.total() >= header.nodes || (rows.total() + 1 == header.nodes && arcs == 2 * header.edges);
  if (!complete) require_declared_count(text.label(), "nodes", header.nodes, rows.total());
  if (comm.sum(asymmetry.load()) != 0) {
    throw InputError("{} is not symmetric: METIS lists every edge at both ends, with one weight",
                     text.label());
  }
  require_declared_count(text.label(), "edges", header.edges, (arcs + 1) / 2);
  EdgeList edges = EdgeList::join(std::move(parts));
  edges.weighted = header.weighted;
  return {std::move(edges), header.nodes};
}

Graph read_metis(const Communicator& comm, const InputFile& file, const ReadOptions& options) {
  auto [edges, nodes] = read_edges(TextFile(comm, file));
  return finish_graph(comm, std::move(edges), NodeNames(nodes, 1), Declared::undirected, options);
}

void write_metis(const Graph& graph, const std::string& path) {
  if (graph.facts.directed) throw InputError("METIS files hold undirected graphs only; pass --undirected");
  if (graph.comm.any(std::ranges::any_of(
          graph.ports.weights, [](double w) { return w != std::floor(w) || w < 1 || w > 0x1p53; }))) {
    throw InputError("METIS files hold positive whole weights only; write Matrix Market (.mtx) instead");
  }
  note_renumbering(graph, 1, "METIS");
  std::string rows;
  for (size_t row = 0; row < graph.nodes.count(); ++row) {
    for (size_t port = graph.ports.offsets[row]; port < graph.ports.offsets[row + 1]; ++port) {
      if (port > graph.ports.offsets[row]) rows.push_back(' ');
      fmt::format_to(std::back_inserter(rows), "{}", graph.ports.neighbours[port] + 1);
      if (graph.facts.weighted)
        fmt::format_to(std::back_inserter(rows), " {:.0f}", graph.ports.weights[port]);
    }
    rows.push_back('\n');
  }
  write_file(
      graph.comm, path,
      fmt::format("{} {}{}\n", graph.facts.nodes, graph.facts.links, graph.facts.weighted ? " 001" : ""),
      rows);
}

const Register<GraphFormat> metis_format({"metis",
                                          "METIS and Chaco adjacency files",
                                          {".graph", ".metis", ".mgraph"},
                                          nullptr,
                                          read_metis,
                                          write_metis});

}  // namespace
}  // namespace lockstep
