// TUDataset's text layout. Nodes and graphs count from 1 across the whole collection.
#include "experiments/data/edge_attributes.hpp"
#include "experiments/data/readers/files.hpp"
#include "experiments/data/readers/numeric_labels.hpp"
#include "experiments/data/readers/splits.hpp"
#include "partitions/io/number_table.hpp"

namespace lockstep {
namespace {

constexpr const char* indicator_ending = "_graph_indicator.txt";

RawFeatures read_tu_features(const Communicator& comm, const std::vector<InputFile>& files,
                             const std::string& kind, int64_t rows) {
  RawFeatures features;
  if (const auto file = file_ending(files, "_" + kind + "_labels.txt")) {
    features.categories = read_number_table<int64_t>(comm, *file, {.what = "label"});
    require_rows(*file, features.categories.rows, rows, kind + "s");
  }
  if (const auto file = file_ending(files, "_" + kind + "_attributes.txt")) {
    features.numbers = read_number_table<float>(comm, *file, {.what = "attribute"});
    require_rows(*file, features.numbers.rows, rows, kind + "s");
  }
  return features;
}

void read_tu_labels(const DataRequest& request, const std::vector<InputFile>& files, int64_t graph_count,
                    Dataset& data) {
  const auto class_file = file_ending(files, "_graph_labels.txt");
  const auto file = class_file ? class_file : file_ending(files, "_graph_attributes.txt");
  if (!file) return;
  Table<double> labels = class_file
                             ? read_number_table<int64_t>(request.comm, *file, {.what = "label"}).as<double>()
                             : read_number_table<double>(request.comm, *file, {.what = "attribute"});
  require_rows(*file, labels.rows, graph_count, "graphs");
  data.labels_graphs = true;
  data.labels_are_amounts = !class_file;
  data.split = read_split_directory(request, files, graph_count);
  set_numeric_labels(request, file->label(), std::move(labels), ClassNumbering::arbitrary, data);
}

Dataset read_tu(const DataRequest& request, const std::vector<InputFile>& files) {
  const Communicator& comm = request.comm;
  const InputFile indicator = required_file(files, indicator_ending);
  Table<int64_t> graph_of =
      read_number_table<int64_t>(comm, indicator, {.what = "graph", .least = 1, .width = 1});
  const int64_t nodes = graph_of.rows.total();
  const int64_t graphs =
      comm.max<int64_t>(graph_of.values.empty() ? 0 : *std::ranges::max_element(graph_of.values));
  if (graphs > nodes)
    throw InputError("{} names graph {}, but there are only {} nodes", indicator.label(), graphs, nodes);
  for (int64_t& graph : graph_of.values) --graph;

  const InputFile edge_file = required_file(files, "_a.txt");
  EdgeList edges{.ends = read_number_table<int64_t>(comm, edge_file,
                                                    {.what = "node", .least = 1, .most = nodes, .width = 2})
                             .values};
  if (comm.sum(edges.size()) == 0) throw InputError("{} holds no edges", edge_file.label());
  for (int64_t& end : edges.ends) --end;
  const Array<int64_t> graphs_of_ends = graph_of.fetch(comm, edges.ends);
  comm.together([&] {
    for (size_t i = 0; i < edges.ends.size(); i += 2) {
      if (graphs_of_ends[i] == graphs_of_ends[i + 1]) continue;
      throw InputError("{}: the edge {}, {} joins two graphs", edge_file.label(), edges.ends[i] + 1,
                       edges.ends[i + 1] + 1);
    }
  });

  Dataset data;
  if (!request.graph_only) {
    data.node_features = read_tu_features(comm, files, "node", nodes);
    data.edge_features = read_tu_features(comm, files, "edge", static_cast<int64_t>(comm.sum(edges.size())));
    read_tu_labels(request, files, graphs, data);
  }
  build_attributed_graph(request, std::move(edges), NodeNames(nodes, 1), Declared::nothing, data);
  data.graph.graph_of = graph_of.recut(comm, data.graph.nodes);
  data.graph.graph_count = graphs;
  return data;
}

const Register<DataLayout> tu_layout({"tu", "TUDataset folders: NAME_A.txt, NAME_graph_indicator.txt, ...",
                                      [](const std::vector<InputFile>& files) {
                                        return file_ending(files, indicator_ending).has_value();
                                      },
                                      read_tu, true});

}  // namespace
}  // namespace lockstep
