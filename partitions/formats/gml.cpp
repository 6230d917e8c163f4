// GML: nested "key value" and "key [ ... ]" lists. Nodes are named by their "label" or "name" if that is
// unique, and otherwise by their id.
#include <pugixml.hpp>

#include "partitions/formats/graph_document.hpp"

namespace lockstep {
namespace {

class GmlTokenizer {
 public:
  explicit GmlTokenizer(std::string_view text) : text_(text), rest_(text) {}

  /// Calls `visit(key, value, is_list)` for a list's entries, up to its closing bracket or, for the outermost
  /// list, to the end. A nested list is skipped unless `visit` reads it and returns true.
  template <class Visit>
  void for_each_entry(bool is_outermost, const Visit& visit) {
    for (std::string_view key = take_token(); key != (is_outermost ? "" : "]"); key = take_token()) {
      std::string_view value = take_token();
      if (key.empty() || value.empty()) throw BadLine("the file ends inside a list; is it truncated?");
      if ((std::isalpha(static_cast<unsigned char>(key[0])) == 0 && key[0] != '_') || value == "]")
        throw BadLine("expected a key and its value, not {} and {}", in_quotes(key), in_quotes(value));
      const bool is_list = value == "[";
      if (value.starts_with('"')) value = value.substr(1, value.size() - 2);
      if (!visit(lowercase(key), value, is_list) && is_list) skip_list();
    }
  }

  int64_t get_line_number() const {
    return std::ranges::count(text_.substr(0, text_.size() - rest_.size()), '\n') + 1;
  }

 private:
  /// A bracket, a word or a string with its quotes; "" at the end.
  std::string_view take_token() {
    while (!rest_.empty() && (is_blank(rest_[0]) || rest_[0] == '#')) {
      rest_.remove_prefix(rest_[0] == '#' ? std::min(rest_.find_first_of("\r\n"), rest_.size()) : 1);
    }
    if (rest_.empty()) return {};
    size_t length = std::max<size_t>(1, std::min(rest_.find_first_of(" \t\r\n[]"), rest_.size()));
    if (rest_[0] == '"') {
      length = rest_.find('"', 1) + 1;
      if (length == 0) throw BadLine("a string is not closed");
    }
    const std::string_view token = rest_.substr(0, length);
    if (token[0] != '"' && std::ranges::any_of(token, [](unsigned char c) { return c > '~'; }))
      throw BadLine("the unquoted token {} has a non-ASCII character, such as a no-break space",
                    in_quotes(token));
    rest_.remove_prefix(length);
    return token;
  }

  void skip_list() {
    for (size_t depth = 1; depth > 0;) {
      const std::string_view token = take_token();
      if (token.empty()) throw BadLine("the file ends inside a list; is it truncated?");
      if (token == "[") ++depth;
      if (token == "]") --depth;
    }
  }

  std::string_view text_;
  std::string_view rest_;
};

/// GML escapes characters as XML does: &quot;, &#252;.
std::string decode_gml_entities(std::string_view text) {
  if (!text.contains('&')) return std::string(text);
  pugi::xml_document xml;
  if (!xml.load_string(fmt::format("<a b=\"{}\"/>", text).c_str(), pugi::parse_escapes))
    return std::string(text);
  return xml.first_child().first_attribute().value();
}

/// NetworkX stores a node's key as its "label". igraph stores it as "name", and uses "label" for drawing.
void parse_gml_node(GmlTokenizer& tokens, bool is_from_igraph, GraphDocument& document) {
  std::string_view id;
  std::string_view label;
  std::string_view name;
  tokens.for_each_entry(false, [&](const std::string& key, std::string_view value, bool is_list) {
    if (key == "id" && !is_list) id = value;
    if (key == "label" && !is_list) label = value;
    if (key == "name" && !is_list) name = value;
    return false;
  });
  if (id.empty()) throw BadLine("a node has no id");
  document.add_node(id,
                    decode_gml_entities(label.empty() || (is_from_igraph && !name.empty()) ? name : label));
}

void parse_gml_edge(GmlTokenizer& tokens, GraphDocument& document) {
  std::string_view source;
  std::string_view target;
  std::vector<std::pair<std::string, std::string_view>> attributes;
  tokens.for_each_entry(false, [&](const std::string& key, std::string_view value, bool /*is_list*/) {
    if (key == "source" || key == "target") {
      (key == "source" ? source : target) = value;
    } else {
      attributes.emplace_back(key, value);
    }
    return false;
  });
  if (source.empty() || target.empty()) throw BadLine("an edge has no source or no target");
  document.add_edge(source, target);
  for (const auto& [key, value] : attributes) document.set_attribute(key, value);
}

void parse_gml(std::string_view text, GraphDocument& document) {
  GmlTokenizer tokens(text);
  bool has_graph = false;
  bool is_from_igraph = false;
  const auto parse_graph_entry = [&](const std::string& key, std::string_view value, bool is_list) {
    if (key == "directed" && Words(value).integer("flag 'directed'", 0, 1) == 1)
      document.direction = Declared::directed;
    if (is_list && key == "node") parse_gml_node(tokens, is_from_igraph, document);
    if (is_list && key == "edge") parse_gml_edge(tokens, document);
    return key == "node" || key == "edge";
  };
  try {
    tokens.for_each_entry(true, [&](const std::string& key, std::string_view value, bool is_list) {
      if (key == "creator") is_from_igraph = value.starts_with("igraph");
      if (key != "graph" || !is_list) return false;
      if (std::exchange(has_graph, true)) throw BadLine("a second graph; expected one");
      tokens.for_each_entry(false, parse_graph_entry);
      return true;
    });
  } catch (const BadLine& error) {
    throw InputError("{}, line {}: {}", document.get_label(), tokens.get_line_number(), error.what());
  }
  if (!has_graph) throw InputError("{} has no 'graph [ ... ]'", document.get_label());
}

bool is_gml_beginning(std::string_view beginning) {
  constexpr std::string_view keyword = "graph";
  for (size_t offset = beginning.find(keyword); offset != std::string_view::npos;
       offset = beginning.find(keyword, offset + 1)) {
    if ((offset == 0 || beginning[offset - 1] == '\n') &&
        trimmed(beginning.substr(offset + keyword.size())).starts_with('['))
      return true;
  }
  return false;
}

const Register<GraphFormat> gml_format(
    {.name = "gml",
     .summary = "Graph Modelling Language",
     .suffixes = {".gml"},
     .recognises = is_gml_beginning,
     .read = [](const Communicator& comm, const InputFile& file,
                const ReadOptions& options) { return GraphDocument::read(comm, file, options, parse_gml); },
     .has_attributes = true});

}  // namespace
}  // namespace lockstep
