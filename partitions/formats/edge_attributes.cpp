#include "partitions/formats/edge_attributes.hpp"

#include "partitions/io/table_layout.hpp"

namespace lockstep {
namespace {

bool is_identifier_name(const std::string& name) {
  return find_column({name}, {"", "id", "edge id", "index", "key", "networkx key", "label", "name"})
      .has_value();
}

}  // namespace

bool is_weight_name(const std::string& name) {
  return find_column({name},
                     {"weight", "weights", "edge weight", "w", "cost", "length", "distance", "dist", "value"})
      .has_value();
}

std::optional<std::string> get_requested_weight(const ReadOptions& options) {
  const size_t count = options.columns.size();
  if (count > 3)
    throw InputError("--columns has {} entries, expected SOURCE,TARGET[,WEIGHT] or WEIGHT", count);
  return count % 2 == 1 ? std::optional(options.columns.back()) : std::nullopt;
}

WeightSelection select_weight(std::span<const EdgeAttribute> attributes, const ReadOptions& options,
                              const std::string& label) {
  std::vector<std::string> names;
  for (const EdgeAttribute& attribute : attributes) names.push_back(attribute.name);
  if (const auto requested = get_requested_weight(options)) {
    if (const auto index = find_column(names, {*requested})) return {index};
    throw InputError("{} has no edge attribute {}; {}", label, in_quotes(*requested),
                     suggest(*requested, names));
  }
  if (!options.columns.empty()) return {};
  if (const auto index = find_column(names, {"weight", "weights", "edge weight"})) return {index};
  if (std::ranges::count_if(names, is_weight_name) == 1) {
    const size_t index = std::ranges::find_if(names, is_weight_name) - names.begin();
    if (attributes[index].is_numeric) return {index};
  }
  std::vector<std::string> candidates;
  for (const auto& [name, is_numeric] : attributes) {
    if (is_weight_name(name) || (is_numeric && !is_identifier_name(name))) candidates.push_back(name);
  }
  if (candidates.empty()) return {};
  return {.error =
              fmt::format("{}: the weight could be among the edge attributes {}; pass --columns WEIGHT to "
                          "select it, or --columns SOURCE,TARGET for unit weights",
                          label, in_quotes(joined(candidates)))};
}

Declared resolve_edge_directions(const Communicator& comm, EdgeList& edges,
                                 const Array<uint8_t>& is_directed) {
  if (!comm.any(std::ranges::contains(is_directed, 1))) return Declared::undirected;
  for (size_t edge = 0; edge < is_directed.size(); ++edge) {
    if (is_directed[edge] == 1) continue;
    edges.add(edges.ends[2 * edge + 1], edges.ends[2 * edge]);
    if (edges.weighted) edges.weights.push_back(edges.weights[edge]);
  }
  return Declared::directed;
}

}  // namespace lockstep
