// GEXF, as Gephi and NetworkX write it. Nodes are named by their id. Nested nodes are flattened.
#include "partitions/formats/graph_document.hpp"
#include "partitions/formats/xml_graph.hpp"

namespace lockstep {
namespace {

bool is_directed_gexf_type(const pugi::xml_attribute& type, const std::string& label) {
  const std::string name = lowercase(type.as_string("undirected"));
  if (name != "directed" && name != "undirected" && name != "mutual")
    throw InputError("{}: the edge type {} is not directed, undirected or mutual", label, in_quotes(name));
  return name == "directed";
}

void add_gexf_edge(const pugi::xml_node& edge,
                   const std::map<std::string_view, std::string_view>& title_by_id, GraphDocument& document) {
  std::optional<bool> is_directed;
  if (const auto type = edge.attribute("type"))
    is_directed = is_directed_gexf_type(type, document.get_label());
  document.add_edge(edge.attribute("source").value(), edge.attribute("target").value(), is_directed);
  if (const auto weight = edge.attribute("weight")) document.set_attribute("weight", weight.value());
  for (const pugi::xml_node value : edge.child("attvalues").children("attvalue")) {
    const std::string_view id = value.attribute("for").as_string(value.attribute("id").value());
    const auto title = title_by_id.find(id);
    document.set_attribute(title == title_by_id.end() ? id : title->second, value.attribute("value").value());
  }
}

void parse_gexf(std::string_view text, GraphDocument& document) {
  const std::string& label = document.get_label();
  pugi::xml_document xml;
  const pugi::xml_node graph = load_xml_graph(xml, text, "gexf", label);
  if (is_directed_gexf_type(graph.attribute("defaultedgetype"), label))
    document.direction = Declared::directed;
  std::map<std::string_view, std::string_view> title_by_id;
  for (const pugi::xml_node group : graph.children("attributes")) {
    if (lowercase(group.attribute("class").value()) != "edge") continue;
    for (const pugi::xml_node attribute : group.children("attribute")) {
      const char* const id = attribute.attribute("id").value();
      title_by_id[id] = attribute.attribute("title").as_string(id);
      document.set_attribute_default(title_by_id[id], attribute.child_value("default"));
    }
  }
  for (std::vector<pugi::xml_node> pending{graph}; !pending.empty();) {
    const pugi::xml_node parent = pending.back();
    pending.pop_back();
    for (const pugi::xml_node element : parent.children()) {
      const std::string_view tag = element.name();
      if (tag == "node") document.add_node(element.attribute("id").value());
      if (tag == "edge") add_gexf_edge(element, title_by_id, document);
      if (tag == "nodes" || tag == "edges" || tag == "node") pending.push_back(element);
      if ((tag == "node" || tag == "edge") &&
          (element.attribute("end") || element.attribute("endopen") || element.child("spells"))) {
        throw InputError("{} is a dynamic GEXF graph, in which {} {} is removed; export one static snapshot",
                         label, tag, in_quotes(element.attribute("id").value()));
      }
    }
  }
}

const Register<GraphFormat> gexf_format(
    {.name = "gexf",
     .summary = "GEXF, Gephi's XML format",
     .suffixes = {".gexf"},
     .recognises = [](std::string_view beginning) { return starts_xml_element(beginning, "<gexf"); },
     .read = [](const Communicator& comm, const InputFile& file,
                const ReadOptions& options) { return GraphDocument::read(comm, file, options, parse_gexf); },
     .has_attributes = true});

}  // namespace
}  // namespace lockstep
