#include "experiments/cli/command.hpp"
#include "experiments/commands/spectral_fields.hpp"
#include "experiments/data/edge_attributes.hpp"
#include "models/structure/largest_component.hpp"
#include "partitions/graph/components.hpp"
#include "partitions/support/log.hpp"
#include "partitions/support/stopwatch.hpp"

namespace lockstep {
namespace {

/// Directions aside: two arcs between one pair of nodes are one edge.
Json degree_fields(const Graph& graph) {
  int64_t ends = 0;
  int64_t isolated = 0;
  int64_t least = graph.facts.nodes;
  int64_t most = 0;
  for (size_t row = 0; row < graph.nodes.count(); ++row) {
    const auto ports = graph.ports.of(row);
    int64_t degree = std::ssize(ports);
    for (size_t i = 1; graph.facts.directed && i < ports.size(); ++i)
      degree -= ports[i] == ports[i - 1] ? 1 : 0;
    ends += degree;
    isolated += degree == 0 ? 1 : 0;
    least = std::min(least, degree);
    most = std::max(most, degree);
  }
  const Communicator& comm = graph.comm;
  ends = comm.sum(ends);
  return {{"edges", ends / 2},
          {"min_degree", comm.min(least)},
          {"mean_degree",
           static_cast<double>(ends) / static_cast<double>(std::max<int64_t>(1, graph.facts.nodes))},
          {"max_degree", comm.max(most)},
          {"isolated_nodes", comm.sum(isolated)}};
}

Json component_fields(const Graph& graph) {
  const Communicator& comm = graph.comm;
  const Array<int64_t> sizes = component_sizes(graph, component_labels(graph));
  return {{"components", comm.sum<int64_t>(std::ssize(sizes) - std::ranges::count(sizes, 0))},
          {"largest_component", comm.max<int64_t>(sizes.empty() ? 0 : *std::ranges::max_element(sizes))}};
}

Json data_fields(const Dataset& data) {
  const Communicator& comm = data.graph.comm;
  Json fields = Json::object();
  if (!data.graph.graph_of.empty()) fields["graphs"] = data.graph.graph_count;
  for (const auto& [key, features] :
       {std::pair{"node_features", &data.node_features}, {"edge_features", &data.edge_features}}) {
    if (!features->empty()) fields[key] = features->categories.width + features->numbers.width;
  }
  if (data.labels.empty()) return fields;
  fields["labels_on"] = data.labels_graphs ? "graphs" : "nodes";
  Array<int64_t> whole;
  size_t known = 0;
  for (const float label : data.labels.values) {
    if (label == -1 && data.minus_one_is_missing) continue;
    known += std::isnan(label) ? 0 : 1;
    if (label == std::floor(label) && std::abs(label) < 0x1p62) whole.push_back(static_cast<int64_t>(label));
  }
  if (data.labels.width > 1 || data.labels_are_amounts || comm.any(whole.size() < known)) {
    fields["targets"] = data.labels.width;
  } else {
    fields["classes"] = distinct_keys(comm, std::move(whole)).ranges().total();
  }
  if (data.unselected_split_count > 0) fields["splits"] = data.unselected_split_count;
  if (data.split.empty()) return fields;
  for (const auto& [key, role] :
       {std::pair{"train", Role::train}, {"valid", Role::valid}, {"test", Role::test}}) {
    fields["split"][key] = comm.sum<int64_t>(std::ranges::count(data.split.values, role));
  }
  return fields;
}

Json info(Invocation& invocation) {
  const bool spectral = invocation.settings.flag("spectral");
  for (const Option& option : spectral_options()) {
    if (!spectral && option.name != "spectral" && invocation.settings.has(option.name))
      throw InputError("--{} goes with --spectral", option.name);
  }
  Stopwatch stopwatch;
  const Dataset data = invocation.load("graph", false);
  Json seconds{{"load", invocation.comm.max(stopwatch.lap())}};
  if (!data.edge_feature_error.empty()) log_note(data.edge_feature_error);
  const Graph& graph = data.graph;
  Json result{{"nodes", graph.facts.nodes}};
  result.update(degree_fields(graph));
  result.update(component_fields(graph));
  result["directed"] = graph.facts.directed;
  if (graph.facts.directed) result["arcs"] = graph.facts.links;
  result["weighted"] = has_edge_weights(data);
  if (result["weighted"] && graph.facts.links > 0) {
    const Array<double> resolved =
        data.edge_weights.empty() ? Array<double>() : get_port_weights(data, graph.ports.weights);
    const Array<double>& weights = data.edge_weights.empty() ? graph.ports.weights : resolved;
    result["min_weight"] = graph.comm.min(weights.empty() ? HUGE_VAL : *std::ranges::min_element(weights));
    result["max_weight"] = graph.comm.max(weights.empty() ? -HUGE_VAL : *std::ranges::max_element(weights));
  }
  result["dropped_loops"] = graph.dropped_loops;
  result["merged_duplicates"] = graph.merged_duplicates;
  result.update(data_fields(data));
  if (spectral) {
    result.update(spectral_fields(invocation, graph));
    seconds["spectral"] = invocation.comm.max(stopwatch.lap());
  }
  result["seconds"] = seconds;
  return result;
}

Options info_options() {
  Options options = spectral_options();
  append(options, data_set_options());
  return with_reading_options(options);
}

const Register<Command> info_command({"info",
                                      "Show the sizes and structure of a graph or a data set",
                                      "lockstep info grid:rows=100,cols=100",
                                      {"graph", "GRAPH", "a file, a folder or a generator"},
                                      info_options(),
                                      info});

}  // namespace
}  // namespace lockstep
