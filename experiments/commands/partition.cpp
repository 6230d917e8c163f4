#include "experiments/cli/command.hpp"
#include "partitions/partitioners/partition_file.hpp"
#include "partitions/support/stopwatch.hpp"

namespace lockstep {
namespace {

Json partition_graph(Invocation& invocation) {
  const Communicator& comm = invocation.comm;
  const Settings& settings = invocation.settings;
  const auto parts = static_cast<int>(settings.integer("parts", 1, 1 << 20));
  Stopwatch stopwatch;
  const Graph graph = invocation.load("graph", true).graph;
  const double load_seconds = comm.max(stopwatch.lap());
  const PartitionOptions options = invocation.partition_options();
  const Array<int> part_of = partition(graph, parts, options);
  const double partition_seconds = comm.max(stopwatch.lap());
  if (settings.has("output")) write_partition(graph, parts, part_of, settings.text("output"));
  const PartitionQuality quality = measure_partition(graph, parts, part_of, options);
  return {{"nodes", graph.facts.nodes},
          {"edges", graph.facts.links},
          {"parts", parts},
          {"edge_cut", quality.edge_cut},
          {"imbalance", quality.imbalance},
          {"node_imbalance", quality.node_imbalance},
          {"edge_imbalance", quality.edge_imbalance},
          {"halo_nodes", quality.halo_nodes},
          {"max_neighbour_parts", quality.max_neighbour_parts},
          {"peak_memory_mb", peak_megabytes(comm)},
          {"seconds", {{"load", load_seconds}, {"partition", partition_seconds}}}};
}

const Register<Command> partition_command(
    {"partition",
     "Partition a graph once, for reuse with --partitioner FILE",
     "lockstep partition grid:rows=100,cols=100 --parts 4 --output grid.part",
     {"graph", "GRAPH", "a file, a folder or a generator"},
     with_reading_options({{"parts", "K", "one for each rank that will run it"},
                           make_output_file_option("output", ".part .txt",
                                                   "where to save the partition, as .part or .txt")}),
     partition_graph});

}  // namespace
}  // namespace lockstep
