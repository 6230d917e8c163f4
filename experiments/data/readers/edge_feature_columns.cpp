#include "experiments/data/readers/edge_feature_columns.hpp"

#include "experiments/data/edge_attributes.hpp"
#include "experiments/data/readers/feature_columns.hpp"
#include "partitions/formats/edge_columns.hpp"

namespace lockstep {

void read_edge_feature_columns(const DataRequest& request, const InputFile& file,
                               const UnusedEdgeColumns& columns, Dataset& data) {
  if (columns.attributes.empty()) return;
  const Communicator& comm = request.comm;
  TextTable table(comm, file, is_edge_header, request.read.header);
  table.set_key_column(columns.endpoints.front());
  std::vector<size_t> indices = columns.attributes;
  std::erase_if(indices, [&](size_t index) {
    return find_column({table.layout().header.at(index)}, {"", "id", "edge id", "index", "key"}).has_value();
  });
  try {
    FeatureColumns features = read_feature_columns(table, indices);
    if (features.values.empty()) return;
    EdgeList records{.ends = data.graph.names.find(comm, table.read_cells(columns.endpoints))};
    if (comm.any(std::ranges::contains(records.ends, -1)))
      throw InputError("{} has rows that are not edges", table.label());
    attach_edge_records(std::move(records), data);
    data.edge_features.numbers = std::move(features.values);
    data.defaults.set("edge-feature-names", features.names);
  } catch (const InputError& error) {
    data.edge_feature_error =
        fmt::format("{}; --columns SOURCE,TARGET[,WEIGHT] omits the edge features", error.what());
  }
}

}  // namespace lockstep
