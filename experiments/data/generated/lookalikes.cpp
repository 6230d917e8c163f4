// Tasks on files of graphs that look alike, such as EXP (Abboud et al. 2021) and SR25 (Balcilar et al. 2021).
#include "experiments/data/generated/collection.hpp"
#include "partitions/graph/graph_memory.hpp"

namespace lockstep {
namespace {

Dataset load_collection(DataRequest request, const Settings& settings) {
  request.source = settings.text("data");
  Dataset data = load_dataset(request);
  if (data.graph.graph_count < 2)
    throw InputError("{} is one graph, and the task needs a collection", data.label);
  data.graph.dropped_loops = data.graph.merged_duplicates = 0;  // they have been reported
  return data;
}

template <class T, class Value>
Table<T> table_by_graph(const Graph& graph, const Value& value_of) {
  Table<T> table{Ranges::even(graph.comm, graph.graph_count), 1, {}};
  for (int64_t index = table.rows.begin(); index < table.rows.end(); ++index)
    table.values.push_back(value_of(index));
  return table;
}

/// A split that parted a pair would teach a model that confuses its graphs the wrong answer for one of them.
// NOLINTNEXTLINE(performance-unnecessary-value-param): every task has this signature.
Dataset pairs(const DataRequest& request, Settings settings) {
  constexpr int64_t fewest_pairs = 10;
  Dataset data = load_collection(request, settings);
  const int64_t graphs = data.graph.graph_count;
  if (!data.labels_graphs) throw InputError("{} has no labels on its graphs", data.label);
  if (graphs % 2 != 0 || graphs < 2 * fewest_pairs)
    throw InputError("{} has {} graphs, and the task needs at least {} whole pairs", data.label, graphs,
                     fewest_pairs);
  const Permutation shuffled(random_key(request.seed, "pairs"), graphs / 2);
  data.split = table_by_graph<Role>(data.graph, [&](int64_t index) {
    return role_by_place(static_cast<int64_t>(shuffled(index / 2)), graphs / 2, {8, 1, 1});
  });
  data.defaults = {{"epochs", "10"}, {"hidden", "32"}, {"inner-layers", "2"}, {"select", "loss"}};
  return data;
}

/// The disjoint union of `copies` copies of a collection, each with its nodes renumbered at random.
Graph renumbered_copies(const Graph& graph, int64_t copies, uint64_t key) {
  const int64_t nodes = graph.facts.nodes;
  EdgeList edges{.directed = graph.facts.directed};
  Array<int64_t> ids;
  Array<int64_t> graph_of;
  for (int64_t copy = 0; copy < copies; ++copy) {
    const Permutation shuffled(hash_of(key, copy), nodes);
    const auto renumbered = [&](GlobalId node) {
      return copy * nodes + static_cast<int64_t>(shuffled(node));
    };
    for (size_t row = 0; row < graph.nodes.count(); ++row) {
      ids.push_back(renumbered(graph.id(row)));
      graph_of.push_back(copy * graph.graph_count + graph.graph_of.values[row]);
      for (size_t port = graph.ports.offsets[row]; port < graph.ports.offsets[row + 1]; ++port) {
        const GlobalId neighbour = graph.ports.neighbours[port];
        if (edges.directed ? graph.ports.direction(port) == Direction::out : graph.id(row) < neighbour)
          edges.add(ids.back(), renumbered(neighbour));
      }
    }
  }
  Graph all = build_graph(graph.comm, std::move(edges), NodeNames(copies * nodes, 0));
  all.graph_of = Table<int64_t>::scattered(graph.comm, all.nodes, 1, ids, graph_of);
  all.graph_count = copies * graph.graph_count;
  return all;
}

/// Only a model that separates two graphs by their shape can tell their renumbered copies apart.
Dataset identify(const DataRequest& request, Settings settings) {
  constexpr int64_t most_copies = 10'000;
  const int64_t copies = 1 + settings.fill_from({{"copies", "4"}}).integer("copies", 1, most_copies);
  const Graph given = load_collection(request, settings).graph;
  const auto times = [copies](int64_t count) { return static_cast<double>(copies * count); };
  require_graph_fits(request.comm, {times(given.facts.nodes), times(given.facts.links)}, request.source);
  const int64_t classes = given.graph_count;
  Dataset data{.graph = renumbered_copies(given, copies, random_key(request.seed, "copies")),
               .labels_graphs = true};
  data.labels =
      table_by_graph<float>(data.graph, [=](int64_t index) { return static_cast<float>(index % classes); });
  data.split = table_by_graph<Role>(
      data.graph, [=](int64_t index) { return index < classes ? Role::train : Role::test; });
  data.defaults = {{"inputs", "constant"}, {"layers", "2"}, {"hidden", "16"}, {"readout", "mean"},
                   {"epochs", "300"},      {"lr", "0.01"},  {"dropout", "0"}};
  return data;
}

const Register<GeneratedTask> pairs_entry(
    {"pairs",
     "classify the graphs of a file, such as EXP, whose consecutive pairs stay together in the split",
     {"data"},
     pairs});
const Register<GeneratedTask> identify_entry({"identify",
                                              "say which graph of a file, such as SR25, a renumbered copy is",
                                              {"data", "copies"},
                                              identify});

}  // namespace
}  // namespace lockstep
