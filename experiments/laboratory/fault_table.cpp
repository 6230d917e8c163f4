#include <cmath>

#include "experiments/data/readers/node_table.hpp"
#include "experiments/laboratory/conditions.hpp"

namespace lockstep {
namespace {

Faults::Kind kind_of(std::string_view word, const std::string& file) {
  const std::vector<std::string> kinds{"crash", "fail", "appear"};
  const auto kind = std::ranges::find(kinds, lowercase(word));
  if (kind == kinds.end())
    throw InputError("{}: unknown event {}; {}", file, in_quotes(word), suggest(lowercase(word), kinds));
  return static_cast<Faults::Kind>(kind - kinds.begin());
}

int64_t round_of(double number, const std::string& file) {
  if (number < 0 || number > Faults::latest_round || number != std::floor(number))
    throw InputError("{}: {} is not a round", file, number);
  return static_cast<int64_t>(number);
}

/// Collective.
void require_edges(const Graph& graph, const std::vector<Faults::Event>& events, const std::string& file) {
  const auto wrong = std::ranges::find_if(events, [&](const Faults::Event& event) {
    return event.other != no_node && graph.nodes.owner(event.node) == graph.comm.rank() &&
           !std::ranges::binary_search(graph.ports.of(event.node - graph.nodes.begin()), event.other);
  });
  const int64_t first = graph.comm.min<int64_t>(wrong - events.begin());
  if (first == std::ssize(events)) return;
  const std::string node = graph.names.of(graph.comm, events[first].node);
  throw InputError("{}: the graph has no edge between {} and {}; it must hold those that appear late too",
                   file, in_quotes(node), in_quotes(graph.names.of(graph.comm, events[first].other)));
}

}  // namespace

std::vector<Faults::Event> read_fault_table(const Graph& graph, const std::string& path) {
  NodeTable table(graph.comm, {path}, std::nullopt, "node", true);
  const auto column = [&](std::string_view name) {
    const auto found = find_column(table.layout().header, {name});
    if (!found) throw InputError("{} has no column headed '{}'", table.label(), name);
    return *found;
  };
  const Array<double> rounds = table.exact_numbers(column("round"));
  const Array<std::string_view> kinds = table.texts(column("event"));
  const Array<std::string_view> names = table.names();
  const Array<int64_t> nodes = table.find_nodes(graph);
  const auto other_column = find_column(table.layout().header, {"other"});
  const Array<std::string_view> other_names =
      other_column ? table.texts(*other_column) : Array<std::string_view>(nodes.size());
  const Array<int64_t> others = graph.names.find(graph.comm, other_names);

  std::vector<Faults::Event> events;
  graph.comm.together([&] {
    for (size_t row = 0; row < nodes.size(); ++row) {
      const Faults::Kind kind = kind_of(kinds[row], table.label());
      const bool crash = kind == Faults::Kind::crash;
      if (crash != other_names[row].empty()) {
        throw InputError("{}: the event {} of node {} needs {} in a column headed 'other'", table.label(),
                         in_quotes(kinds[row]), in_quotes(names[row]),
                         crash ? "nothing" : "the edge's second end");
      }
      if (!crash && others[row] < 0)
        throw InputError("{}: the graph has no node {}", table.label(), in_quotes(other_names[row]));
      events.push_back({round_of(rounds[row], table.label()), kind, global_id(nodes[row]),
                        crash ? no_node : global_id(others[row])});
    }
  });
  events = graph.comm.gather_everywhere(events);
  require_edges(graph, events, table.label());
  return events;
}

}  // namespace lockstep
