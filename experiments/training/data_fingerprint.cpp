#include "experiments/training/data_fingerprint.hpp"

#include "experiments/data/dataset.hpp"
#include "partitions/support/random.hpp"

namespace lockstep {

uint64_t compute_attribute_fingerprint(const Dataset& data) {
  const Graph& graph = data.graph;
  uint64_t sum = 0;  // a sum of hashes, so that the distribution over the ranks does not matter
  for_each_link(graph, [&](GlobalId source, GlobalId target, double weight) {
    sum += hash_of(source, target, std::bit_cast<uint64_t>(weight));
  });
  uint64_t shape_hash = hash_of(graph.facts.directed ? 1 : 0, data.labels_graphs, data.labels.width,
                                data.node_features.numbers.width, data.edge_features.numbers.width);
  const auto add_table = [&]<class Value>(const Table<Value>& table) {
    shape_hash = hash_of(shape_hash, table.width);
    for (uint64_t index = table.rows.begin() * table.width; const Value value : table.values) {
      using Bits = std::conditional_t<sizeof(Value) == sizeof(uint32_t), uint32_t, uint64_t>;
      sum += hash_of(shape_hash, index++, std::bit_cast<Bits>(value));
    }
  };
  add_table(data.node_features.categories);
  add_table(data.edge_features.categories);
  add_table(data.edge_weights);
  add_table(data.hints);
  return hash_of(shape_hash, graph.comm.sum(sum));
}

}  // namespace lockstep
