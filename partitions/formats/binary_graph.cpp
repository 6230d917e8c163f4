// lockstep's own graph file: the ports as they lie in memory, so that a rank reads only its range.
// docs/graphs.md gives the layout.
#include <xxhash.h>

#include <bit>
#include <cmath>
#include <cstring>

#include "partitions/formats/graph_format.hpp"
#include "partitions/formats/named_edges.hpp"
#include "partitions/support/random.hpp"

namespace lockstep {
namespace {

constexpr std::string_view binary_graph_magic = "LSGRAPH\n";
constexpr int64_t binary_graph_version = 1;

enum Flag : int64_t { no_flag = 0, directed = 1, weighted = 2, named = 4, collection = 8 };

struct BinaryHeader {
  int64_t version;
  int64_t flags;
  int64_t nodes;
  int64_t ports;
  int64_t first_name;
  int64_t name_bytes;
  int64_t graphs;
  uint64_t checksum;

  bool has(Flag flag) const { return (flags & flag) != 0; }
};

/// A sum over nodes and ports, so that it does not depend on the rank count.
uint64_t checksum_of(const Graph& graph, const Texts& names, BinaryHeader header) {
  uint64_t sum = 0;
  for (size_t row = 0; row < graph.nodes.count(); ++row) {
    const uint64_t name = header.has(named) ? XXH3_64bits(names[row].data(), names[row].size()) : 0;
    const uint64_t node =
        hash_of(graph.id(row), name, graph.graph_of.empty() ? 0 : graph.graph_of.values[row]);
    sum += node;
    for (size_t port = graph.ports.offsets[row]; port < graph.ports.offsets[row + 1]; ++port) {
      const uint64_t neighbour =
          mix(node + 4 * graph.ports.neighbours[port] + static_cast<int>(graph.ports.direction(port)));
      sum += mix(neighbour + std::bit_cast<uint64_t>(graph.ports.weight(port)));
    }
  }
  header.checksum = graph.comm.sum(sum);
  return XXH3_64bits(&header, sizeof header);
}

/// Offsets continue from rank to rank; the leading 0 is written once.
void write_offsets(OutputFile& file, const Communicator& comm, const Array<size_t>& offsets) {
  const int64_t before = Ranges::of_counts(comm, offsets.back()).begin();
  Array<size_t> shifted(offsets.begin() + (comm.is_root() ? 0 : 1), offsets.end());
  for (size_t& offset : shifted) offset += before;
  file.write_in_turn(bytes_of(shifted));
}

void write_binary_graph(const Graph& graph, const std::string& path) {
  const auto first_name = graph.names.counts_from();
  const Texts names = first_name ? Texts() : graph.names.of(graph.comm, graph.ids());
  std::array<BinaryHeader, 1> header{
      {{.version = binary_graph_version,
        .flags = (graph.facts.directed ? directed : no_flag) | (graph.facts.weighted ? weighted : no_flag) |
                 (first_name ? no_flag : named) | (graph.graph_of.empty() ? no_flag : collection),
        .nodes = graph.facts.nodes,
        .ports = 2 * graph.facts.links,
        .first_name = first_name.value_or(0),
        .name_bytes = static_cast<int64_t>(graph.comm.sum(names.items.size())),
        .graphs = graph.graph_count,
        .checksum = 0}}};
  header[0].checksum = checksum_of(graph, names, header[0]);
  OutputFile file(graph.comm, path);
  file.write_once(binary_graph_magic);
  file.write_once(bytes_of(header));
  write_offsets(file, graph.comm, graph.ports.offsets);
  file.write_in_turn(bytes_of(graph.ports.neighbours));
  file.write_in_turn(bytes_of(graph.ports.weights));
  file.write_in_turn(bytes_of(graph.ports.directions));
  file.write_in_turn(bytes_of(graph.graph_of.values));
  if (!first_name) write_offsets(file, graph.comm, names.offsets);
  file.write_in_turn(bytes_of(names.items));
  file.commit();
}

/// Walks through the file's arrays, copying a part of each.
class Sections {
 public:
  Sections(std::string_view bytes, std::string label) : rest_(bytes), label_(std::move(label)) {}

  void require(bool holds) const {
    if (!holds) throw InputError("{} is damaged or truncated", label_);
  }
  bool at_end() const { return rest_.empty(); }

  template <class T>
  Array<T> take(size_t total, size_t begin, size_t end) {
    require(total <= rest_.size() / sizeof(T) && begin <= end && end <= total);
    Array<T> part(end - begin);
    std::copy_n(rest_.data() + begin * sizeof(T), part.size() * sizeof(T),
                reinterpret_cast<char*>(part.data()));
    rest_.remove_prefix(total * sizeof(T));
    return part;
  }

  /// This rank's offsets, made to start at 0, and where they started.
  size_t take_offsets(const Ranges& nodes, Array<size_t>& offsets) {
    offsets = take<size_t>(static_cast<size_t>(nodes.total()) + 1, nodes.begin(),
                           static_cast<size_t>(nodes.end()) + 1);
    require(std::ranges::is_sorted(offsets));
    const size_t first = offsets.front();
    for (size_t& offset : offsets) offset -= first;
    return first;
  }

 private:
  std::string_view rest_;
  std::string label_;
};

BinaryHeader read_own_range(const InputFile& file, Graph& graph, Texts& names) {
  const FileBytes bytes(file);
  if (!bytes.view().starts_with(binary_graph_magic))
    throw InputError("{} is not a lockstep graph", file.label());
  Sections sections(bytes.view().substr(binary_graph_magic.size()), file.label());
  const BinaryHeader header = sections.take<BinaryHeader>(1, 0, 1).front();
  if (header.version != binary_graph_version) {
    throw InputError("{} has format version {}, and this lockstep reads version {}", file.label(),
                     header.version, binary_graph_version);
  }
  sections.require(header.nodes >= 0 && header.graphs >= 0);
  graph.nodes = Ranges::even(graph.comm, header.nodes);
  Ports<GlobalId>& ports = graph.ports;
  const size_t first = sections.take_offsets(graph.nodes, ports.offsets);
  const size_t last = first + ports.offsets.back();
  ports.neighbours = sections.take<GlobalId>(header.ports, first, last);
  if (header.has(weighted)) ports.weights = sections.take<double>(header.ports, first, last);
  if (header.has(directed)) ports.directions = sections.take<Direction>(header.ports, first, last);
  if (header.has(collection)) {
    graph.graph_of = {graph.nodes, 1,
                      sections.take<int64_t>(header.nodes, graph.nodes.begin(), graph.nodes.end())};
  }
  if (header.has(named)) {
    const size_t start = sections.take_offsets(graph.nodes, names.offsets);
    names.items = sections.take<char>(header.name_bytes, start, start + names.offsets.back());
  }
  const auto below = [](int64_t limit) { return [limit](int64_t id) { return id >= 0 && id < limit; }; };
  sections.require(sections.at_end() && std::ranges::all_of(ports.neighbours, below(header.nodes)) &&
                   std::ranges::all_of(graph.graph_of.values, below(header.graphs)));
  return header;
}

Graph read_binary_graph(const Communicator& comm, const InputFile& file, const ReadOptions& options) {
  Graph graph{.comm = comm};
  Texts names;
  BinaryHeader header{};
  comm.together([&] { header = read_own_range(file, graph, names); });
  if (checksum_of(graph, names, header) != header.checksum) {
    throw InputError("{} is damaged: its checksum does not match", file.label());
  }
  graph.facts = {.directed = header.has(directed), .weighted = header.has(weighted)};
  graph.count_facts();
  graph.graph_count = header.graphs;
  graph.names = NodeNames(header.nodes, header.first_name);
  if (header.has(named)) {
    Array<std::string_view> views;
    for (size_t row = 0; row < names.size(); ++row) views.push_back(as_text(names[row]));
    Array<int64_t> ids;
    graph.names = NodeNames::of_texts(comm, views, ids);
  }
  if (!options.undirected || !graph.facts.directed) return graph;

  EdgeList edges{.weighted = graph.facts.weighted};
  for_each_link(graph, [&](GlobalId source, GlobalId target, double weight) {
    edges.add(source, target);
    if (edges.weighted) edges.weights.push_back(weight);
  });
  Graph merged = build_graph(comm, std::move(edges), std::move(graph.names));
  merged.graph_of = std::move(graph.graph_of);
  merged.graph_count = graph.graph_count;
  return merged;
}

const Register<GraphFormat> binary_graph_format({"binary",
                                                 "lockstep's own, of which each rank reads only its share",
                                                 {".lsg", ".bin"},
                                                 [](std::string_view beginning) {
                                                   return beginning.starts_with(binary_graph_magic);
                                                 },
                                                 read_binary_graph,
                                                 write_binary_graph});

}  // namespace
}  // namespace lockstep
