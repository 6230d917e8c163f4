#pragma once

#include <any>
#include <array>
#include <functional>
#include <map>
#include <string>

#include "partitions/graph/share.hpp"
#include "runtime/routes/route.hpp"

namespace lockstep {

struct FeatureShape {
  size_t width = 0;
  bool sparse = false;
};

/// A row of numbers for each node or port: all of them, or only those that are not 0.
struct Features {
  FeatureShape shape;
  Array<float> values;
  Lists<uint32_t> columns;  // if sparse

  /// The chosen rows, in that order.
  template <class Indices>
  Features select(const Indices& rows) const {
    Features chosen{.shape = shape};
    if (shape.width == 0) return chosen;
    if (shape.sparse) {
      for (const size_t row : rows) {
        append(chosen.values, std::span(values).subspan(columns.offsets[row], columns[row].size()));
        chosen.columns.push_back(columns[row]);
      }
      return chosen;
    }
    chosen.values.resize(rows.size() * shape.width);
    constexpr size_t rows_ahead = 12;  // a sample's rows lie all over the memory
    for (size_t i = 0; i < rows.size(); ++i) {
      const float* const later = &values[rows[std::min(i + rows_ahead, rows.size() - 1)] * shape.width];
      __builtin_prefetch(later);
      __builtin_prefetch(later + shape.width - 1);
      std::copy_n(&values[rows[i] * shape.width], shape.width, &chosen.values[i * shape.width]);
    }
    return chosen;
  }
};

/// What one pass of a learned program runs on: a rank's share of a graph or of a batch of graphs, with its
/// inputs. It keeps the routes that were planned on it.
class Scene {
 public:
  explicit Scene(const Share& graph) : share(graph) {}

  const Share& share;
  Features node_features;
  Features port_features;  // dense

  /// For readouts: each owned node's graph, and the rank that holds that graph's row. Empty for one graph.
  Array<Address> graph_of;
  bool cuts_graphs = true;  // false promises that every graph is on its own rank whole

  /// The ranks that one graph may span: all, or this one alone.
  Communicator ranks_sharing_graphs() const { return cuts_graphs ? share.comm : Communicator(); }
  /// Where, among those ranks, an owned node's graph has its row.
  Address graph_home(size_t node) const {
    if (graph_of.empty()) return {0, 0};
    return {cuts_graphs ? graph_of[node].rank : 0, graph_of[node].key};
  }

  /// For predictions on pairs of nodes: this rank's pairs, and where their two ends are.
  Rows pairs;
  std::array<Lists<RemoteRow>, 2> pair_ends;

  /// Further inputs by name, such as targets: given the rows, their values.
  std::map<std::string, std::function<Array<float>(const Rows&)>> inputs;

  /// What is planned under a name that starts so is drawn from `pass_key()`, and lasts while that does.
  static constexpr const char* drawn = "drawn ";
  uint64_t pass_key() const { return pass_key_; }
  void begin_pass(uint64_t key) {
    if (std::exchange(pass_key_, key) != key) forget(drawn);
  }

  /// What `make` returned when `name` was first asked for.
  template <class Make>
  const auto& planned(const std::string& name, const Make& make) {
    auto found = planned_.find(name);
    if (found == planned_.end()) found = planned_.emplace(name, make()).first;
    return std::any_cast<const decltype(make())&>(found->second);
  }
  /// Forgets what was planned under the names that start with `prefix`.
  void forget(const std::string& prefix) {
    for (auto entry = planned_.lower_bound(prefix);
         entry != planned_.end() && entry->first.starts_with(prefix);) {
      entry = planned_.erase(entry);
    }
  }

 private:
  std::map<std::string, std::any> planned_;
  uint64_t pass_key_ = 0;
};

}  // namespace lockstep
