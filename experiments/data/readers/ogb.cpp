// The Open Graph Benchmark's raw layout, for one graph with labelled nodes or a collection of labelled
// graphs.
#include <cmath>

#include "experiments/data/edge_attributes.hpp"
#include "experiments/data/readers/files.hpp"
#include "experiments/data/readers/numeric_labels.hpp"
#include "experiments/data/readers/splits.hpp"
#include "partitions/graph/graph_memory.hpp"
#include "partitions/io/number_table.hpp"

namespace lockstep {
namespace {

/// Where each graph's nodes or edges start, and the total.
Array<int64_t> read_starts(const Communicator& comm, const InputFile& file) {
  constexpr int64_t most = int64_t{1} << 50;
  Array<int64_t> starts = comm.gather_everywhere(
      read_number_table<int64_t>(comm, file, {.what = "count", .least = 0, .most = most, .width = 1}).values);
  starts.insert(starts.begin(), 0);
  std::partial_sum(starts.begin(), starts.end(), starts.begin(),
                   [](int64_t a, int64_t b) { return std::min(a + b, +most); });
  return starts;
}

int64_t graph_at(const Array<int64_t>& starts, int64_t place) {
  return std::ranges::upper_bound(starts, place) - starts.begin() - 1;
}

EdgeList read_edges(const Communicator& comm, const std::vector<InputFile>& files,
                    const Array<int64_t>& node_starts) {
  const InputFile file = required_file(files, "/edge.csv");
  const Array<int64_t> edge_starts = read_starts(comm, required_file(files, "/num-edge-list.csv"));
  if (edge_starts.size() != node_starts.size())
    throw InputError("{}: the lists of node and edge counts differ in length", file.label());
  require_graph_fits(comm, {static_cast<double>(node_starts.back()), static_cast<double>(edge_starts.back())},
                     file.label());
  Table<int64_t> ends = read_number_table<int64_t>(
      comm, file, {.what = "node", .least = 0, .most = node_starts.back() - 1, .width = 2});
  require_rows(file, ends.rows, edge_starts.back(), "edges declared");
  comm.together([&] {
    for (int64_t edge = ends.rows.begin(); edge < ends.rows.end(); ++edge) {
      const int64_t graph = graph_at(edge_starts, edge);
      for (int64_t& end : std::span(ends.row(edge), 2)) {
        if (end >= node_starts[graph + 1] - node_starts[graph]) {
          throw InputError("{}, row {}: graph {} has no node {}", file.label(), edge + 1, graph, end);
        }
        end += node_starts[graph];
      }
    }
  });
  return {.ends = std::move(ends.values)};
}

/// In a collection, small whole numbers are categories, such as atom and bond types.
RawFeatures read_ogb_features(const Communicator& comm, const std::optional<InputFile>& file, int64_t rows,
                              std::string_view of_what, bool collection) {
  if (!file) return {};
  Table<float> table = read_number_table<float>(comm, *file, {.what = "feature"});
  require_rows(*file, table.rows, rows, of_what);
  const auto is_category = [](float value) {
    return value >= 0 && value < 1024 && value == std::floor(value);
  };
  if (!collection || comm.any(!std::ranges::all_of(table.values, is_category)))
    return {.numbers = std::move(table)};
  return {.categories = table.as<int64_t>()};
}

/// Collective. A comma at the end of every line is not a further, always missing, target.
Table<double> read_ogb_labels(const Communicator& comm, const InputFile& file) {
  const Table<double> table =
      read_number_table<double>(comm, file, {.what = "label", .may_be_missing = true});
  size_t width = 1;
  for (size_t i = 0; i < table.values.size(); ++i) {
    if (!std::isnan(table.values[i])) width = std::max(width, i % table.width + 1);
  }
  Table<double> labels{table.rows, comm.max(width), {}};
  for (int64_t row = table.rows.begin(); row < table.rows.end(); ++row)
    append(labels.values, std::span(table.row(row), labels.width));
  return labels;
}

Dataset read_ogb(const DataRequest& request, const std::vector<InputFile>& files) {
  const Communicator& comm = request.comm;
  const Array<int64_t> starts = read_starts(comm, required_file(files, "/num-node-list.csv"));
  const int64_t nodes = starts.back();
  const auto graphs = static_cast<int64_t>(starts.size()) - 1;
  const auto graph_labels = file_ending(files, "/graph-label.csv");
  Dataset data{.labels_graphs = graph_labels.has_value()};
  const bool collection = graphs > 1 || data.labels_graphs;
  EdgeList edges = read_edges(comm, files, starts);
  const Ranges records = Ranges::of_counts(comm, edges.size());
  if (const auto file = file_ending(files, "/edge_weight.csv")) {
    const Table<double> weights = read_number_table<double>(comm, *file, {.what = "weight", .width = 1});
    require_rows(*file, weights.rows, records.total(), "edges");
    edges.weights = weights.recut(comm, records).values;
    edges.weighted = true;
  }
  if (!request.graph_only) {
    data.node_features =
        read_ogb_features(comm, file_ending(files, "/node-feat.csv"), nodes, "nodes", collection);
    data.edge_features =
        read_ogb_features(comm, file_ending(files, "/edge-feat.csv"), records.total(), "edges", collection);
    const int64_t example_count = data.labels_graphs ? graphs : nodes;
    if (const auto file = graph_labels ? graph_labels : file_ending(files, "/node-label.csv")) {
      Table<double> labels = read_ogb_labels(comm, *file);
      require_rows(*file, labels.rows, example_count, data.labels_graphs ? "graphs" : "nodes");
      data.split = read_split_directory(request, files, example_count);
      set_numeric_labels(request, file->label(), std::move(labels), ClassNumbering::from_zero, data);
    }
  }
  build_attributed_graph(request, std::move(edges), NodeNames(nodes, 0), Declared::nothing, data);
  if (collection) {
    data.graph.graph_count = graphs;
    data.graph.graph_of = {data.graph.nodes, 1, {}};
    for (const GlobalId node : data.graph.ids()) data.graph.graph_of.values.push_back(graph_at(starts, node));
  }
  return data;
}

const Register<DataLayout> ogb_layout({"ogb", "OGB raw folders: edge.csv, num-node-list.csv, ...",
                                       [](const std::vector<InputFile>& files) {
                                         return file_ending(files, "/num-node-list.csv").has_value();
                                       },
                                       read_ogb, true});

}  // namespace
}  // namespace lockstep
