#include "experiments/studies/forecast.hpp"

#include <bit>

#include "experiments/data/readers/node_table.hpp"
#include "partitions/graph/id_index.hpp"
#include "partitions/partitioners/level.hpp"

namespace lockstep {
namespace {

double divide_or_zero(double amount, double per) { return per > 0 ? amount / per : 0; }

}  // namespace

PartLoads::PartLoads(const Graph& graph, int count, const Array<int>& part_of, const Array<int64_t>& stages)
    : parts(count) {
  const size_t nodes = part_of.size();
  const int64_t mean_degree =
      std::max<int64_t>(1, 2 * graph.facts.links / std::max<int64_t>(1, graph.facts.nodes));
  const Lists<size_t> by_stage =
      group_items<size_t>(stages.empty() ? 1 : std::ranges::max(stages) + 1, [&](auto emit) {
        for (size_t node = 0; node < nodes; ++node) emit(stages.empty() ? 0 : stages[node], node);
      });
  Tally neighbouring(count);
  Tally work(count);
  IntegerMap<bool> touching;
  for (size_t stage = 0; stage < by_stage.size(); ++stage) {
    for (const size_t node : by_stage[stage]) {
      const int own = part_of[node];
      const int64_t own_work = mean_degree + static_cast<int64_t>(graph.ports.degree(node));
      node_work += own_work;
      work.add(own, own_work);
      for (const GlobalId neighbour : graph.ports.of(node)) neighbouring.add(part_of[neighbour], 1);
      neighbouring.drain([&](uint32_t other, int64_t /*edges*/) {
        if (static_cast<int>(other) == own) return;
        ++halo_nodes;
        ++parts[own].exports;
        ++parts[other].ghosts;
        parts[own].peers += std::exchange(touching[int64_t{own} * count + other], true) ? 0 : 1;
      });
    }
    int64_t most = 0;
    work.drain([&](uint32_t /*part*/, int64_t sum) { most = std::max(most, sum); });
    critical_work += most;
  }
}

Json forecast(const PartLoads& loads, const Rates& rates) {
  const auto all_ranks_seconds = [](const Json& result, const char* phase) {
    return result.at("profile").at(phase).at("mean").get<double>() * result.at("ranks").get<double>();
  };
  const double compute =
      divide_or_zero(all_ranks_seconds(rates.timed, "compute"), static_cast<double>(loads.node_work)) *
      static_cast<double>(loads.critical_work);

  const auto counted = [&](const char* name) {
    return rates.counted.at("profile").at("mpi").at(name).get<double>();
  };
  const double exchanges = divide_or_zero(counted("sends"), counted("pairs"));
  const double bytes_per_row =
      divide_or_zero(counted("bytes") - counted("collective_bytes"), counted("halo_nodes"));
  const double packing_per_row =
      divide_or_zero(all_ranks_seconds(rates.counted, "pack"), counted("halo_nodes"));
  const double latency = rates.network.at("latency");
  const double bytes_per_second = rates.network.at("bytes_per_second");
  // The round engine's test for termination: in packets to all ranks if they are few, else an allreduce.
  const int64_t ranks = std::ssize(loads.parts);
  const bool reaches_all = rates.in_rounds && ranks <= 8;
  double halo = 0;
  for (const PartLoads::Part& part : loads.parts) {
    const auto partners = static_cast<double>(reaches_all ? ranks - 1 : part.peers);
    const auto rows = static_cast<double>(std::max(part.exports, part.ghosts));
    halo = std::max(
        halo, exchanges * partners * latency + rows * (packing_per_row + bytes_per_row / bytes_per_second));
  }

  const double collectives = counted("collectives") + (rates.in_rounds && !reaches_all ? exchanges : 0);
  const double bytes_each = counted("collective_bytes") / 2;
  const double allreduce = collectives * std::bit_width(static_cast<uint64_t>(ranks - 1)) *
                               rates.network.at("allreduce_step").get<double>() +
                           2 * (1 - 1.0 / static_cast<double>(ranks)) * bytes_each / bytes_per_second;
  return {{"seconds", compute + halo + allreduce},
          {"compute", compute},
          {"halo", halo},
          {"allreduce", allreduce},
          {"halo_nodes", loads.halo_nodes},
          {"max_peers", std::ranges::max(loads.parts, {}, &PartLoads::Part::peers).peers},
          {"mpi_bytes", std::llround(bytes_per_row * static_cast<double>(loads.halo_nodes) +
                                     bytes_each * static_cast<double>(ranks))}};
}

Array<int64_t> stages_from_trace(const Graph& graph, const std::string& folder, const Json& result) {
  const NodeTable table(graph.comm, {folder + "/finishing-rounds.csv"}, true, "node");
  const Array<double> last_rounds = table.exact_numbers(1);
  if (std::ssize(last_rounds) != graph.facts.nodes)
    throw InputError("the trace in {} is of another graph; remove that study's folder", folder);
  // A stage lasts for as many rounds as a node speaks in on average.
  const double length =
      std::max({1.0, divide_or_zero(result.at("messages"), 2 * static_cast<double>(graph.facts.links)),
                divide_or_zero(result.at("rounds"), static_cast<double>(graph.facts.nodes))});
  Array<int64_t> stages(last_rounds.size());
  std::ranges::transform(last_rounds, stages.begin(),
                         [&](double round) { return static_cast<int64_t>(std::max(0.0, round) / length); });
  return stages;
}

}  // namespace lockstep
