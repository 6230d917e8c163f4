// Light graphs are coloured by one thread each, the heaviest first. A graph that would keep the others
// waiting is copied to all ranks, whose threads share its work.
#include "models/isomorphism/collection_colours.hpp"

#include <numeric>

#include "partitions/support/log.hpp"

namespace lockstep {
namespace {

ColouredGraph copy_everywhere(const DealtGraphs& graphs, int64_t index) {
  const Communicator& comm = graphs.comm;
  const auto owner = static_cast<int>(index % comm.size());
  ColouredGraph graph = owner == comm.rank() ? graphs.own[index / comm.size()] : ColouredGraph();
  comm.broadcast(graph.colours, owner);
  comm.broadcast(graph.arcs.offsets, owner);
  comm.broadcast(graph.arcs.items, owner);
  comm.broadcast(graph.labels, owner);
  return graph;
}

/// Collective. The steps of each graph, after refusing too large a job.
Array<double> estimate(const DealtGraphs& graphs, const Colouring& test, double most_steps,
                       const std::string& what) {
  const Communicator& comm = graphs.comm;
  Array<double> steps(graphs.total, 0);
  std::vector<double> bytes(graphs.own.size());
  parallel_for(graphs.own.size(), [&](size_t place) {
    const Effort effort = test.effort(graphs.own[place]);
    steps[graphs.index_of(place)] = effort.steps;
    bytes[place] = effort.bytes;
  });
  comm.reduce(Reduction::sum, steps);
  std::ranges::sort(bytes, std::greater<>());
  bytes.resize(thread_count(), 0);
  const double at_once = comm.max(std::reduce(bytes.begin(), bytes.end())) * comm.ranks_on_host();
  comm.together([&] { require_memory(at_once, what); });
  if (const double total = std::accumulate(steps.begin(), steps.end(), 0.0); !(total <= most_steps)) {
    throw InputError("{} would take about {:.2g} steps of roughly a nanosecond, and --max-steps is {:.2g}",
                     what, total, most_steps);
  }
  return steps;
}

}  // namespace

CollectionColours colour_collection(const DealtGraphs& graphs, const Colouring& test, double most_steps,
                                    const std::string& what) {
  const Communicator& comm = graphs.comm;
  const Array<double> steps = estimate(graphs, test, most_steps, what);
  CollectionColours result{Colours(graphs.total, 0), {}, std::accumulate(steps.begin(), steps.end(), 0.0)};
  std::vector<size_t> first_node{0};
  for (const ColouredGraph& graph : graphs.own) first_node.push_back(first_node.back() + graph.size());
  if (test.colours_nodes) result.of_nodes.resize(first_node.back());
  const auto keep = [&](size_t place, const Colours& colours) {
    result.of_graphs[graphs.index_of(place)] = digest_of(colours);
    if (test.colours_nodes) std::ranges::copy(colours, result.of_nodes.data() + first_node[place]);
  };

  const int workers = comm.size() * static_cast<int>(comm.min<int64_t>(thread_count()));
  const auto is_heavy = [&](int64_t index) {
    return test.uses_team && workers > 1 && steps[index] * 4 * workers > result.estimated_steps;
  };
  for (int64_t index = 0; index < graphs.total; ++index) {
    if (!is_heavy(index)) continue;
    const Colours colours = test.colours(copy_everywhere(graphs, index), {comm, workers / comm.size()});
    if (index % comm.size() == comm.rank()) keep(index / comm.size(), colours);
  }

  std::vector<size_t> light;
  for (size_t place = 0; place < graphs.own.size(); ++place) {
    if (!is_heavy(graphs.index_of(place))) light.push_back(place);
  }
  std::ranges::sort(light, std::greater<>(), [&](size_t place) { return steps[graphs.index_of(place)]; });
  Progress progress("graph", std::ssize(light));
  comm.together([&] {
    parallel_chunks(light.size(), 1, [&](size_t begin, size_t end, int thread) {
      for (size_t i = begin; i < end; ++i) {
        keep(light[i], test.colours(graphs.own[light[i]], {}));
        if (thread == 0 && progress.due()) progress.show(static_cast<int64_t>(i + 1), "");
      }
    });
  });
  comm.reduce(Reduction::sum, result.of_graphs);
  return result;
}

}  // namespace lockstep
