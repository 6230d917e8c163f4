// LDBC Graphalytics: the edges in NAME.e, with the nodes in NAME.v and metadata in NAME.properties.
#include <map>

#include "partitions/formats/edge_table.hpp"

namespace lockstep {
namespace {

/// The entries "graph.NAME.KEY = VALUE" of a .properties file.
class GraphalyticsProperties {
 public:
  GraphalyticsProperties(const Communicator& comm, const InputFile& file) : label_(file.label()) {
    const TextFile text(comm, file);
    for (Lines lines = text.head(); !lines.empty();) {
      const std::string_view line = trimmed(lines.next());
      const size_t separator = line.find_first_of("=:");
      if (separator == std::string_view::npos || line.starts_with('#') || line.starts_with('!')) continue;
      values_["." + lowercase(trimmed(line.substr(0, separator)))] = trimmed(line.substr(separator + 1));
    }
  }

  std::optional<std::string> find_value(std::string_view key_suffix) const {
    std::optional<std::string> result;
    for (const auto& [key, value] : values_) {
      if (!key.ends_with(key_suffix)) continue;
      if (result && result != value)
        throw InputError("{} has conflicting values for *{}", label_, key_suffix);
      result = value;
    }
    return result;
  }

  void apply_to(EdgeListMetadata& metadata) const {
    if (const auto directed = find_value(".directed").transform(lowercase)) {
      if (directed != "true" && directed != "false")
        throw InputError("{}: 'directed' is {}, expected true or false", label_, in_quotes(*directed));
      metadata.direction = directed == "true" ? Declared::directed : Declared::undirected;
    }
    metadata.edge_count = find_count(".meta.edges");
    if (const auto names = find_value(".edge-properties.names"))
      metadata.header = split("source,target," + *names, ',');
  }

  std::optional<int64_t> find_count(std::string_view key_suffix) const {
    return find_value(key_suffix).transform([&](const std::string& value) {
      if (const auto count = to_integer(value)) return *count;
      throw InputError("{}: *{} is {}, expected an integer", label_, key_suffix, in_quotes(value));
    });
  }

 private:
  std::string label_;
  std::map<std::string, std::string> values_;
};

Graph read_graphalytics(const Communicator& comm, const InputFile& file, const ReadOptions& user_options) {
  const std::string name = file.plain_name();
  const std::string stem = name.substr(0, name.rfind('.'));
  const bool is_companion = name.ends_with(".v") || name.ends_with(".properties");
  const std::optional<InputFile> edge_file = is_companion ? find_sibling(file, stem + ".e") : file;
  if (!edge_file) throw InputError("{} has no edges, and {}.e is not in its directory", file.label(), stem);

  ReadOptions options = user_options;
  options.format = "graphalytics";
  std::optional<GraphalyticsProperties> properties;
  if (const auto properties_file = find_sibling(file, stem + ".properties")) {
    const auto weight = properties.emplace(comm, *properties_file).find_value(".weight-property");
    if (weight && options.columns.empty() && properties->find_value(".edge-properties.names"))
      options.columns = {*weight};
  }
  const std::optional<InputFile> node_file = find_sibling(file, stem + ".v");
  std::optional<TextFile> node_text;
  KnownNodes known;
  if (node_file) {
    using Names = Array<std::string_view>;
    known.names = concatenate(
        node_text.emplace(comm, *node_file).parse<Names>(1, [](Names& names, std::string_view line) {
          const std::string_view node = Words(line).next();
          if (!node.empty() && !starts_comment(node)) names.push_back(node);
        }));
  }
  Graph graph = read_edge_table(comm, *edge_file, options, known, [&](EdgeListMetadata& metadata) {
    if (properties) properties->apply_to(metadata);
  });
  const int64_t unlisted_count = graph.facts.nodes - distinct_keys(comm, known.ids).ranges().total();
  if (node_file && unlisted_count > 0) {
    throw InputError("{} has edges at {} nodes that {} does not list", edge_file->label(), unlisted_count,
                     node_file->label());
  }
  if (const auto node_count = properties ? properties->find_count(".meta.vertices") : std::nullopt)
    require_declared_count(edge_file->label(), "nodes", *node_count, graph.facts.nodes);
  return graph;
}

const Register<GraphFormat> graphalytics_format(
    {.name = "graphalytics",
     .summary = "LDBC Graphalytics: NAME.e, NAME.v and NAME.properties",
     .suffixes = {".e", ".v", ".properties"},
     .read = read_graphalytics,
     .has_attributes = true});

}  // namespace
}  // namespace lockstep
