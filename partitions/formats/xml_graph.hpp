#pragma once
// XML parsing shared by GraphML and GEXF. Private to this directory, since it includes pugixml.

#include <pugixml.hpp>

#include "partitions/io/text_file.hpp"

namespace lockstep {

inline bool starts_xml_element(std::string_view beginning, std::string_view opening_tag) {
  return trimmed(beginning).starts_with('<') && beginning.contains(opening_tag);
}

/// Parses `text` into `xml`, and returns the only <graph> in the root element `root_name`.
inline pugi::xml_node load_xml_graph(pugi::xml_document& xml, std::string_view text, const char* root_name,
                                     const std::string& label) {
  const pugi::xml_parse_result result = xml.load_buffer(text.data(), text.size());
  if (!result) {
    const std::string_view parsed = text.substr(0, std::max<std::ptrdiff_t>(result.offset, 0));
    throw InputError("{}, line {}: not well-formed XML ({})", label, std::ranges::count(parsed, '\n') + 1,
                     result.description());
  }
  const pugi::xml_node root = xml.child(root_name);
  const pugi::xml_node graph = root.child("graph");
  if (graph.empty()) throw InputError("{} has no <graph> in a <{}> element", label, root_name);
  if (!graph.next_sibling("graph").empty() || !root.next_sibling(root_name).empty())
    throw InputError("{} has a second graph; expected one", label);
  return graph;
}

}  // namespace lockstep
