#include "partitions/formats/graph_document.hpp"

#include <cmath>
#include <unordered_map>

#include "partitions/formats/edge_attributes.hpp"
#include "partitions/graph/name_spellings.hpp"

namespace lockstep {

void GraphDocument::add_node(std::string_view id, std::string_view name) {
  if (id.empty()) throw InputError("{}: node number {} has no id", label_, node_ids_.size() + 1);
  node_ids_.push_back(id);
  // A name must fit in one table cell to be usable in output and in feature tables.
  node_names_.push_back(name.contains('\n') ? std::string_view() : trimmed(name));
}

void GraphDocument::add_edge(std::string_view source, std::string_view target,
                             std::optional<bool> is_directed) {
  if (source.empty() || target.empty())
    throw InputError("{}: edge number {} has no source or no target", label_, is_directed_.size() + 1);
  endpoints_.push_back(source);
  endpoints_.push_back(target);
  is_directed_.push_back(is_directed);
}

void GraphDocument::set_attribute(std::string_view name, std::string_view value) {
  value = trimmed(value);
  AttributeValues& attribute = attributes_[lowercase(name)];
  const size_t edge = is_directed_.size() - 1;
  const double number = to_real(value).value_or(NAN);
  const bool conflicts = !attribute.values.empty() && attribute.values.back().first == edge &&
                         attribute.values.back().second != number;
  if (std::isfinite(number) && !conflicts) {
    attribute.values.emplace_back(edge, number);
  } else if (attribute.error.empty()) {
    attribute.error = fmt::format("{} has the {} {}, which is {}", describe_edge(edge), in_quotes(name),
                                  in_quotes(value), conflicts ? "its second value" : "not a finite number");
  }
}

void GraphDocument::set_attribute_default(std::string_view name, std::string_view value) {
  const double number = to_real(trimmed(value)).value_or(NAN);
  if (std::isfinite(number)) attributes_[lowercase(name)].default_value = number;
}

std::string GraphDocument::describe_edge(size_t edge) const {
  return fmt::format("the edge from {} to {}", in_quotes(as_text(endpoints_[2 * edge])),
                     in_quotes(as_text(endpoints_[2 * edge + 1])));
}

Array<int64_t> GraphDocument::resolve_endpoints() const {
  std::unordered_map<std::string_view, int64_t> index_by_id;
  for (size_t node = 0; node < node_ids_.size(); ++node) {
    if (!index_by_id.emplace(as_text(node_ids_[node]), node).second)
      throw InputError("{}: node {} is declared twice", label_, in_quotes(as_text(node_ids_[node])));
  }
  Array<int64_t> indices;
  for (size_t end = 0; end < endpoints_.size(); ++end) {
    const std::string_view id = as_text(endpoints_[end]);
    auto node = index_by_id.find(id);
    if (node == index_by_id.end()) node = index_by_id.find(get_name_alias(id).value_or(""));
    if (node == index_by_id.end())
      throw InputError("{}: an edge ends at {}, which is not a declared node", label_, in_quotes(id));
    indices.push_back(node->second);
  }
  return indices;
}

std::string GraphDocument::assign_weights(const ReadOptions& options, EdgeList& edges) const {
  std::vector<EdgeAttribute> candidates;
  candidates.reserve(attributes_.size());
  for (const auto& [name, attribute] : attributes_)
    candidates.push_back({name, !attribute.values.empty() || attribute.default_value});
  const WeightSelection selection = select_weight(candidates, options, label_);
  if (!selection.index) return selection.error;
  const std::string& name = candidates[*selection.index].name;
  const AttributeValues& attribute = attributes_.at(name);
  constexpr std::string_view remedy = "--columns source,target reads the graph without weights";
  if (!attribute.error.empty()) throw InputError("{}: {}; {}", label_, attribute.error, remedy);
  // Writers omit a weight of 1, but a missing length or cost is unknown.
  const double implicit_value = name == "weight" || name == "value" ? 1 : NAN;
  edges.weighted = true;
  edges.weights.assign(edges.size(), attribute.default_value.value_or(implicit_value));
  for (const auto& [edge, value] : attribute.values) edges.weights[edge] = value;
  for (size_t edge = 0; edge < edges.size(); ++edge) {
    if (std::isnan(edges.weights[edge]))
      throw InputError("{}: {} has no {}; {}", label_, describe_edge(edge), in_quotes(name), remedy);
  }
  return {};
}

NodeNames GraphDocument::index_nodes(const Communicator& comm, Array<int64_t>& ids) const {
  const auto node_count = static_cast<int64_t>(comm.sum(node_ids_.size()));
  Array<std::string_view> mentions(node_ids_.size());
  for (const Texts* const texts : {&node_names_, &node_ids_}) {
    for (size_t node = 0; node < mentions.size(); ++node) mentions[node] = as_text((*texts)[node]);
    if (comm.any(std::ranges::contains(mentions, std::string_view()))) continue;
    NodeNames names = index_node_names(comm, mentions, ids);
    if (names.count() == node_count) return names;
  }
  return NodeNames::of_texts(comm, mentions, ids);  // the document declares 3 and 3.0 as different nodes
}

Graph GraphDocument::read(const Communicator& comm, const InputFile& file, const ReadOptions& options,
                          const Parser& parse) {
  if (options.columns.size() >= 2) {
    const std::string endpoints = lowercase(options.columns[0] + "," + options.columns[1]);
    if (endpoints != "source,target" && endpoints != "1,2") {
      throw InputError("--columns starts with {}, but the endpoints in {} are source,target",
                       in_quotes(endpoints), file.label());
    }
  }
  GraphDocument document;
  document.label_ = file.label();
  EdgeList edges;
  std::string weight_error;
  comm.on_root([&] {
    parse(without_byte_order_mark(FileBytes(file).view()), document);
    edges.ends = document.resolve_endpoints();
    weight_error = document.assign_weights(options, edges);
  });
  comm.broadcast(weight_error);
  edges.weighted = comm.any(edges.weighted);
  Array<int64_t> ids;
  NodeNames names = document.index_nodes(comm, ids);
  for (int64_t& end : edges.ends) end = ids[end];

  Declared direction = comm.all_gather(document.direction).front();
  if (direction != Declared::nothing && comm.any(edges.size() > 0)) {
    Array<uint8_t> is_directed;
    for (const std::optional<bool> flag : document.is_directed_)
      is_directed.push_back(flag.value_or(direction == Declared::directed) ? 1 : 0);
    direction = resolve_edge_directions(comm, edges, is_directed);
  }
  Graph graph = finish_graph(comm, std::move(edges), std::move(names), direction, options);
  graph.weight_error = std::move(weight_error);
  return graph;
}

}  // namespace lockstep
