// Node-link JSON, as NetworkX and D3 write it: {"directed": ..., "nodes": [...], "links" or "edges": [...]}.
#include "partitions/formats/graph_document.hpp"
#include "partitions/support/json.hpp"

namespace lockstep {
namespace {

bool is_json_beginning(std::string_view beginning) {
  beginning = trimmed(beginning);
  if (!beginning.starts_with('{') && !beginning.starts_with('[')) return false;
  return trimmed(beginning.substr(1)).find_first_of("\"[{") == 0;
}

/// A scalar, or a flat array such as a Python tuple, as text. Empty for null and for nested values.
std::string format_json_value(const SortedJson& value) {
  if (value.is_string()) return value.get<std::string>();
  const bool is_nested = value.is_object() || std::ranges::any_of(value, &SortedJson::is_structured);
  return value.is_null() || is_nested ? "" : format_sorted_json(value);
}

/// Null if `object` is not an object or has no such `key`.
const SortedJson& get_json_member(const SortedJson& object, std::string_view key) {
  static const SortedJson null;
  const auto member = object.find(key);
  return member == object.end() ? null : *member;
}

void add_json_nodes(const SortedJson& nodes, bool has_numeric_endpoints, GraphDocument& document) {
  const auto get_name = [](const SortedJson& node) {
    return format_json_value(node.is_object() ? get_json_member(node, node.contains("id") ? "id" : "name")
                                              : node);
  };
  // In D3's older convention, links refer to nodes by their index.
  const bool is_indexed = has_numeric_endpoints && std::ranges::none_of(nodes, [&](const SortedJson& node) {
                            return to_real(get_name(node)).has_value();
                          });
  for (size_t index = 0; index < nodes.size(); ++index) {
    const std::string name = get_name(nodes[index]);
    document.add_node(is_indexed ? std::to_string(index) : name, name);
  }
}

void parse_node_link(std::string_view text, const std::string& source_key, const std::string& target_key,
                     GraphDocument& document) {
  const std::string& label = document.get_label();
  const auto root = parse_json<SortedJson>(text, label);
  const SortedJson& nodes = get_json_member(root, "nodes");
  const SortedJson& links = get_json_member(root, root.contains("links") ? "links" : "edges");
  if (!nodes.is_array() || !links.is_array() || (root.contains("links") && root.contains("edges"))) {
    throw InputError(
        "{} is not node-link JSON: expected an object with the array 'nodes' and either 'links' or 'edges', "
        "as "
        "networkx.node_link_data returns it",
        label);
  }
  const SortedJson& directed = get_json_member(root, "directed");
  if (!directed.is_null() && !directed.is_boolean())
    throw InputError("{}: 'directed' is {}, expected true or false", label,
                     in_quotes(format_json_value(directed)));
  document.direction = Declared::nothing;
  if (directed.is_boolean())
    document.direction = directed.get<bool>() ? Declared::directed : Declared::undirected;
  add_json_nodes(nodes, !links.empty() && get_json_member(links[0], source_key).is_number(), document);
  for (const SortedJson& link : links) {
    if (!link.contains(source_key) || !link.contains(target_key)) {
      throw InputError("{}: a link has no key {} or {}; --columns SOURCE,TARGET[,WEIGHT] selects other keys",
                       label, in_quotes(source_key), in_quotes(target_key));
    }
    document.add_edge(format_json_value(link[source_key]), format_json_value(link[target_key]));
    for (const auto& [key, value] : link.get_ref<const SortedJson::object_t&>()) {
      if (key == source_key || key == target_key) continue;
      document.set_attribute(key, format_json_value(value));
      if (!value.is_object()) continue;
      // Some libraries group the attributes under "data" or "attributes".
      for (const auto& [inner_key, inner_value] : value.get_ref<const SortedJson::object_t&>())
        document.set_attribute(inner_key, format_json_value(inner_value));
    }
  }
}

Graph read_node_link(const Communicator& comm, const InputFile& file, const ReadOptions& options) {
  std::array<std::string, 2> keys{"source", "target"};
  ReadOptions document_options = options;
  if (options.columns.size() >= 2 && options.columns[0] != "1")
    std::swap_ranges(keys.begin(), keys.end(), document_options.columns.begin());
  return GraphDocument::read(comm, file, document_options,
                             [&](std::string_view text, GraphDocument& document) {
                               parse_node_link(text, keys[0], keys[1], document);
                             });
}

const Register<GraphFormat> node_link_format({.name = "node-link",
                                              .summary = "node-link JSON, as NetworkX and D3 write it",
                                              .suffixes = {".json"},
                                              .recognises = is_json_beginning,
                                              .read = read_node_link,
                                              .has_attributes = true});

}  // namespace
}  // namespace lockstep
