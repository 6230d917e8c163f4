#pragma once

#include <optional>
#include <string>

#include "partitions/formats/graph_format.hpp"
#include "partitions/support/settings.hpp"

namespace lockstep {

/// Features as the files give them. Either table may be absent.
struct RawFeatures {
  Table<int64_t> categories;
  Table<float> numbers;

  bool empty() const { return categories.empty() && numbers.empty(); }
};

/// Up to this many distinct integer labels are taken as classes even if they are not consecutive.
constexpr int64_t max_inferred_class_count = 32;

/// What an example is used for.
enum class Role : uint8_t { none, train, valid, test };

/// A graph or a collection, with whatever else its files hold. Tables have a row per node by global id, per
/// graph, or per edge record.
struct Dataset {
  std::string label;
  Graph graph;
  RawFeatures node_features = {};
  RawFeatures edge_features = {};       // if there are any, the graph's weights number their rows
  Table<double> edge_weights = {};      // by the same rows, if the input has both; see edge_attributes.hpp
  std::string edge_feature_error = {};  // why they could not be read; thrown only if a model needs them
  bool labels_graphs = false;
  Table<float> labels = {};                   // NaN where one is missing
  std::vector<std::string> class_names = {};  // if the labels were words, which are now their places in it
  std::vector<float> class_values = {};  // if `class_names` are large integers: their values, for regression
  bool labels_are_names = false;         // if they are classes, they need not count from 0
  bool labels_are_amounts = false;       // even if they are whole numbers
  bool minus_one_is_missing = false;     // in classification
  Table<Role> split = {};                // absent if the files have none
  int64_t unselected_split_count = 0;    // if the files have several splits and --split chooses none
  Table<float> hints = {};               // for training only: the nodes' input of that name
  Settings defaults = {};                // of `train`, before the model's own
};

struct DataRequest {
  Communicator comm;
  std::string source;
  ReadOptions read = {};
  uint64_t seed = 0;
  bool graph_only = false;
  // Tables keyed by node name, for a source that is a table of edges.
  std::string features_file = {};
  std::string labels_file = {};
  std::string key_column = {};                   // the heading of the names in those
  std::string split_name = {};                   // which of several published splits
  std::vector<std::string> missing_labels = {};  // if not empty, replaces the default markers
};

/// A way in which data sets are laid out in a folder or an archive.
struct DataLayout {
  static constexpr const char* kind = "data set format";
  std::string name;
  std::string summary;
  bool (*recognises)(const std::vector<InputFile>&);
  /// Collective.
  Dataset (*read)(const DataRequest&, const std::vector<InputFile>&);
  bool names_splits = false;  // a request's `split_name` chooses one
};

/// A data set that is made rather than read.
struct GeneratedTask {
  static constexpr const char* kind = "task";
  std::string name;
  std::string summary;
  std::vector<std::string> parameters;
  Dataset (*generate)(const DataRequest&, Settings);
};

/// Collective: from a file, a folder, an archive, a generator or a generated task.
Dataset load_dataset(const DataRequest& request);

/// Collective: a hash of the graphs, the features, the labels and the split, whatever the rank count.
uint64_t fingerprint_of(const Dataset& data);

/// Collective: makes the weights the edges' places among all ranks' records, so that ports can find their
/// features.
void number_edge_records(const Communicator& comm, EdgeList& edges);

}  // namespace lockstep
