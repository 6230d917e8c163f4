// GraphML. Nodes are named by their id, except that igraph's "name" attribute replaces its generated ids.
#include <fmt/format.h>

#include "partitions/formats/graph_document.hpp"
#include "partitions/formats/named_edges.hpp"
#include "partitions/formats/xml_graph.hpp"

namespace lockstep {
namespace {

/// Maps the id of each <key> to its attribute name. A key's scope is ignored, since Cytoscape declares edge
/// attributes with for="node".
using GraphmlKeys = std::map<std::string_view, std::string_view>;

std::string_view get_graphml_attribute_name(const GraphmlKeys& keys, const pugi::xml_node& data) {
  const std::string_view id = data.attribute("key").value();
  const auto key = keys.find(id);
  return key == keys.end() ? id : key->second;
}

void add_graphml_node(const pugi::xml_node& node, const GraphmlKeys& keys, GraphDocument& document) {
  const std::string_view id = node.attribute("id").value();
  const bool is_generated_id = id.starts_with('n') && plain_integer(id.substr(1));
  std::string_view name;
  for (const pugi::xml_node data : node.children("data")) {
    if (is_generated_id && get_graphml_attribute_name(keys, data) == "name") name = data.child_value();
  }
  document.add_node(id, name);
}

void add_graphml_edge(const pugi::xml_node& edge, bool is_directed_by_default, const GraphmlKeys& keys,
                      GraphDocument& document) {
  document.add_edge(edge.attribute("source").value(), edge.attribute("target").value(),
                    edge.attribute("directed").as_bool(is_directed_by_default));
  for (const pugi::xml_node data : edge.children("data"))
    document.set_attribute(get_graphml_attribute_name(keys, data), data.child_value());
}

void parse_graphml(std::string_view text, GraphDocument& document) {
  pugi::xml_document xml;
  const pugi::xml_node root_graph = load_xml_graph(xml, text, "graphml", document.get_label());
  GraphmlKeys keys;
  for (const pugi::xml_node key : root_graph.parent().children("key")) {
    const char* const id = key.attribute("id").value();
    keys[id] = key.attribute("attr.name").as_string(id);
    const std::string_view scope = key.attribute("for").as_string("all");
    if (scope == "edge" || scope == "all")
      document.set_attribute_default(keys[id], key.child_value("default"));
  }
  const char* const root_edge_default = root_graph.attribute("edgedefault").value();
  if (lowercase(root_edge_default) == "directed") document.direction = Declared::directed;
  for (std::vector<pugi::xml_node> pending{root_graph}; !pending.empty();) {
    const pugi::xml_node graph = pending.back();
    pending.pop_back();
    const bool is_directed =
        lowercase(graph.attribute("edgedefault").as_string(root_edge_default)) == "directed";
    for (const pugi::xml_node element : graph.children()) {
      const std::string_view tag = element.name();
      if (tag == "hyperedge")
        throw InputError("{} has hyperedges, which are not supported", document.get_label());
      if (tag == "node") add_graphml_node(element, keys, document);
      if (tag == "edge") add_graphml_edge(element, is_directed, keys, document);
      for (const pugi::xml_node nested : element.children("graph")) pending.push_back(nested);
    }
  }
}

/// Prints one element at a time, so that no rank builds a document.
class ElementWriter : public pugi::xml_writer {
 public:
  void write(const void* data, size_t size) override { text.append(static_cast<const char*>(data), size); }
  void add(const pugi::xml_node& element) {
    element.print(*this, "", pugi::format_raw);
    text.push_back('\n');
  }
  std::string text;
};

void write_graphml(const Graph& graph, const std::string& path) {
  const NamesInView name_of(graph);
  const auto set = [&](pugi::xml_attribute attribute, GlobalId id) {
    attribute.set_value(std::string(name_of(id)).c_str());
  };
  pugi::xml_document scratch;
  ElementWriter nodes;
  pugi::xml_node node = scratch.append_child("node");
  node.append_attribute("id");
  for (const GlobalId id : graph.ids()) {
    set(node.first_attribute(), id);
    nodes.add(node);
  }
  ElementWriter edges;
  pugi::xml_node edge = scratch.append_child("edge");
  edge.append_attribute("source");
  edge.append_attribute("target");
  if (graph.facts.weighted) edge.append_child("data").append_attribute("key") = "weight";
  for_each_link(graph, [&](GlobalId source, GlobalId target, double weight) {
    set(edge.first_attribute(), source);
    set(edge.last_attribute(), target);
    if (graph.facts.weighted) edge.first_child().text() = fmt::format("{}", weight).c_str();
    edges.add(edge);
  });
  OutputFile file(graph.comm, path);
  file.write_once(fmt::format(
      "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<graphml "
      "xmlns=\"http://graphml.graphdrawing.org/xmlns\">\n"
      "{}<graph edgedefault=\"{}\">\n",
      graph.facts.weighted ? "<key id=\"weight\" for=\"edge\" attr.name=\"weight\" attr.type=\"double\"/>\n"
                           : "",
      graph.facts.directed ? "directed" : "undirected"));
  file.write_in_turn(nodes.text);
  file.write_in_turn(edges.text);
  file.write_once("</graph>\n</graphml>\n");
  file.commit();
}

const Register<GraphFormat> graphml_format(
    {.name = "graphml",
     .summary = "GraphML",
     .suffixes = {".graphml"},
     .recognises = [](std::string_view beginning) { return starts_xml_element(beginning, "<graphml"); },
     .read =
         [](const Communicator& comm, const InputFile& file, const ReadOptions& options) {
           return GraphDocument::read(comm, file, options, parse_graphml);
         },
     .write = write_graphml,
     .has_attributes = true});

}  // namespace
}  // namespace lockstep
