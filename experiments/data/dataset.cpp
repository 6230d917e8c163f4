#include "experiments/data/dataset.hpp"

#include <filesystem>

#include "experiments/data/readers/files.hpp"
#include "partitions/generators/generator.hpp"
#include "partitions/support/log.hpp"

namespace lockstep {
namespace {

Dataset generate(const DataRequest& request) {
  const std::string name = Settings::spec_name(request.source);
  std::vector<std::string> known = Registry<GeneratedTask>::names();
  append(known, Registry<Generator>::names());
  if (!std::ranges::contains(known, name))
    throw InputError("{} is neither a file nor a generator or task; {}", in_quotes(name),
                     suggest(name, known));
  if (!request.features_file.empty() || !request.labels_file.empty() || !request.split_name.empty() ||
      !request.missing_labels.empty())
    throw InputError("--features, --labels, --missing-labels and --split go with files, and {} is generated",
                     name);
  if (!Registry<GeneratedTask>::has(name)) {
    return {.graph = generate_graph(request.comm, request.source, request.seed, request.read.directed)};
  }
  const GeneratedTask& task = Registry<GeneratedTask>::get(name);
  return task.generate(request, Settings::of_spec(request.source, task.parameters));
}

}  // namespace

Dataset load_dataset(const DataRequest& request) {
  std::error_code unreadable;
  const bool exists = request.comm.any(std::filesystem::exists(request.source, unreadable));
  const bool generated =
      !exists && Settings::spec_name(request.source).find_first_of("/.") == std::string::npos;
  Dataset data = generated ? generate(request) : read_dataset(request);
  data.label = request.source;
  if (data.graph.dropped_loops + data.graph.merged_duplicates > 0) {
    log_note(fmt::format("{}: dropped {} self-loops and merged {} duplicate edges", data.label,
                         data.graph.dropped_loops, data.graph.merged_duplicates));
  }
  return data;
}

uint64_t fingerprint_of(const Dataset& data) {
  const auto hashed = [&](const auto& table) {
    uint64_t sum = 0;
    uint64_t place = table.rows.begin() * table.width;
    for (const auto value : table.values)
      sum += hash_of(place++, std::bit_cast<uint32_t>(static_cast<float>(value)));
    return data.graph.comm.sum(sum);
  };
  // An array's elements are computed in order, as collectives must be; a call's arguments need not be.
  const std::array parts{data.graph.fingerprint(),
                         hashed(data.graph.graph_of),
                         hashed(data.node_features.numbers),
                         hashed(data.node_features.categories),
                         hashed(data.edge_features.numbers),
                         hashed(data.edge_features.categories),
                         hashed(data.labels),
                         hashed(data.split)};
  return std::apply([](auto... part) { return hash_of(part...); }, parts);
}

void number_edge_records(const Communicator& comm, EdgeList& edges) {
  edges.weights.resize(edges.size());
  std::iota(edges.weights.begin(), edges.weights.end(),
            static_cast<double>(Ranges::of_counts(comm, edges.size()).begin()));
}

}  // namespace lockstep
