// Infection and Negative Evidence (Faber, Moghaddam and Wattenhofer 2021), whose labels have one known cause.
#include "experiments/data/generated/collection.hpp"
#include "partitions/generators/generator.hpp"

namespace lockstep {
namespace {

/// Collective: `hops` is 0 at the sources and `far` elsewhere, and becomes the distance along the arcs, up to
/// `far`.
void spread(const Graph& graph, Table<float>& hops, int64_t far) {
  const Ports<GlobalId>& ports = graph.ports;
  for (int64_t round = 1; round < far; ++round) {
    const Array<float> heard = hops.fetch(graph.comm, ports.neighbours);
    parallel_for(hops.values.size(), [&](size_t node) {
      for (size_t port = ports.offsets[node]; port < ports.offsets[node + 1]; ++port) {
        if (ports.direction(port) != Direction::out)
          hops.values[node] = std::min(hops.values[node], heard[port] + 1);
      }
    });
  }
}

Dataset infection(const DataRequest& request, Settings settings) {
  settings.fill_from({{"n", "4000"}, {"degree", "4"}, {"hops", "5"}});
  const int64_t nodes = settings.integer("n", 3, int64_t{1} << 32);
  const auto arcs = static_cast<int64_t>(static_cast<double>(nodes) *
                                         settings.real("degree", 0, static_cast<double>(nodes - 1) / 2));
  settings.fill_from({{"infected", std::to_string(std::max<int64_t>(1, nodes / 20))}});
  const auto infected = static_cast<uint64_t>(settings.integer("infected", 1, nodes));
  const int64_t far = settings.integer("hops", 1, 100) + 1;
  Dataset data{.graph = generate_graph(request.comm, fmt::format("gnm:n={},m={}", nodes, arcs), request.seed,
                                       !request.read.undirected)};
  if (request.graph_only) return data;

  const Graph& graph = data.graph;
  const Permutation shuffle(random_key(request.seed, "infected"), nodes);
  data.labels = data.node_features.numbers = {graph.nodes, 1, {}};
  for (const GlobalId node : graph.ids()) {
    const bool is_source = shuffle(node) < infected;
    data.node_features.numbers.values.push_back(is_source ? 1 : 0);
    data.labels.values.push_back(is_source ? 0 : static_cast<float>(far));
  }
  spread(graph, data.labels, far);
  data.defaults = {{"feature-names", "infected"}, {"classes", std::to_string(far + 1)}};
  return data;
}

constexpr uint32_t per_colour = 10;

/// The red nodes come first, then the blue ones, then the white ones, which alone have labels.
LabelledGraph coloured_graph(uint32_t nodes, double white_degree, Coins& coins) {
  constexpr uint32_t first_white = 2 * per_colour;
  const uint32_t whites = nodes - first_white;
  LabelledGraph made{SmallGraph(nodes)};
  add_random_edges(made.graph, static_cast<size_t>(std::ceil(white_degree * whites / 2)), coins, first_white);
  std::vector<uint32_t> order(per_colour);
  std::iota(order.begin(), order.end(), 0);
  for (uint32_t node = 0; node < nodes; ++node) {
    for (const uint32_t colour : {0, 1, 2}) made.numbers.push_back(std::min(node / per_colour, 2U) == colour);
    made.labels.push_back(NAN);
    if (node < first_white) continue;
    // White nodes take the pairs of different numbers from 1 to 10 in turn.
    const uint32_t red = node % per_colour;
    const uint32_t blue = (red + 1 + node / per_colour % (per_colour - 1)) % per_colour;
    for (const auto& [first, count] : {std::pair(0U, red + 1), std::pair(per_colour, blue + 1)}) {
      shuffle(order, coins);
      for (uint32_t i = 0; i < count; ++i) made.graph.link(node, first + order[i]);
    }
    made.labels.back() = red > blue ? 0 : 1;
  }
  return made;
}

Dataset negative_evidence(const DataRequest& request, Settings settings) {
  settings.fill_from({{"n", "2000"}, {"degree", "30"}, {"graphs", "10"}});
  const auto nodes = static_cast<uint32_t>(settings.integer("n", 100, 100'000'000));
  const double degree = settings.real("degree", 0, std::min(1000U, nodes / 2));
  const int64_t graphs = settings.integer("graphs", 3, 1'000'000);
  const CollectionPlan plan{graphs, static_cast<double>(nodes), nodes * (degree / 2 + per_colour + 1), false};
  const int64_t held_out = std::max<int64_t>(1, graphs / 10);
  Dataset data = generate_collection(request, plan, [&](int64_t index, Coins& coins) {
    LabelledGraph made = coloured_graph(nodes, degree, coins);
    made.role = role_by_place(index, graphs, {graphs - 2 * held_out, held_out, held_out});
    return made;
  });
  data.class_names = {"red", "blue"};
  data.defaults = {{"feature-names", "red,blue,white"}};
  return data;
}

const Register<GeneratedTask> infection_entry({"infection",
                                               "how many arcs is the node from an infected one?",
                                               {"n", "degree", "infected", "hops"},
                                               infection});
const Register<GeneratedTask> evidence_entry({"negative-evidence",
                                              "does the node have more red neighbours or more blue ones?",
                                              {"n", "degree", "graphs"},
                                              negative_evidence});

}  // namespace
}  // namespace lockstep
