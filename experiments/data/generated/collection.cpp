#include "experiments/data/generated/collection.hpp"

#include "partitions/generators/generator.hpp"
#include "partitions/graph/graph_memory.hpp"
#include "partitions/support/threads.hpp"

namespace lockstep {
namespace {

/// The graphs of one thread or rank, end to end.
struct CollectionColumns {
  EdgeList edges;
  Array<int64_t> graph_of;
  Array<int64_t> categories;
  Array<float> numbers;
  Array<float> edge_numbers;
  Array<float> labels;
  Array<Role> roles;

  void add(const LabelledGraph& made, int64_t index, const CollectionPlan& plan, Coins& coins) {
    const bool labels_graphs = plan.labels_graphs;
    const size_t size = made.graph.size();
    std::vector<int64_t> ids(size);
    for (const size_t node : random_order(made.graph.size(), coins)) {
      const auto row = [&](const auto& values) {
        return std::span(values).subspan(node * (values.size() / size), values.size() / size);
      };
      ids[node] = std::ssize(graph_of);
      graph_of.push_back(index);
      append(categories, row(made.categories));
      append(numbers, row(made.numbers));
      if (!labels_graphs) append(labels, row(made.labels));
    }
    if (labels_graphs) append(labels, made.labels);
    roles.insert(roles.end(), labels_graphs ? 1 : size, made.role);
    made.graph.for_each_edge([&](uint32_t u, uint32_t v) {
      if (plan.links != Links::towards_lower) edges.add(ids[u], ids[v]);
      if (plan.links != Links::edges) edges.add(ids[v], ids[u]);
    });
    append(edge_numbers, made.edge_numbers);
  }

  void add(const CollectionColumns& later) {
    for (const int64_t end : later.edges.ends) edges.ends.push_back(end + std::ssize(graph_of));
    append(graph_of, later.graph_of);
    append(categories, later.categories);
    append(numbers, later.numbers);
    append(edge_numbers, later.edge_numbers);
    append(labels, later.labels);
    append(roles, later.roles);
  }
};

/// Collective. A rank without rows learns the width from the others.
template <class T>
Table<T> table_of(const Communicator& comm, size_t rows, Array<T> values) {
  const size_t width = comm.max(rows == 0 ? 0 : values.size() / rows);
  return Table<T>::of_parts(comm, width, std::move(values));
}

}  // namespace

Graph union_of_graphs(const Communicator& comm, EdgeList edges, Array<int64_t> graph_of, int64_t graphs) {
  const auto members = Table<int64_t>::of_parts(comm, 1, std::move(graph_of));
  for (int64_t& end : edges.ends) end += members.rows.begin();
  if (edges.weighted) number_edge_records(comm, edges);
  Graph graph = build_graph(comm, std::move(edges), NodeNames(members.rows.total(), 0));
  graph.graph_of = members.recut(comm, graph.nodes);
  graph.graph_count = graphs;
  return graph;
}

Dataset generate_collection(const DataRequest& request, const CollectionPlan& plan,
                            const std::function<LabelledGraph(int64_t, Coins&)>& make) {
  const Communicator& comm = request.comm;
  const bool directed = plan.links != Links::edges && !request.read.undirected;
  if (request.read.directed && !directed) throw InputError("{} has undirected graphs only", request.source);
  const auto count = static_cast<double>(plan.graphs);
  require_graph_fits(comm, {count * plan.mean_nodes, count * plan.mean_edges}, request.source);
  const Ranges mine = Ranges::even(comm, plan.graphs);
  const uint64_t key = random_key(request.seed, Settings::spec_name(request.source));
  std::vector<CollectionColumns> parts(thread_count());
  comm.together([&] {
    on_threads(thread_count(), [&](int thread) {
      const auto start = [&](int i) {
        return mine.begin() + static_cast<int64_t>(mine.count() * i / parts.size());
      };
      const auto own_make = make;  // NOLINT(performance-unnecessary-copy-initialization): it may keep state
      for (int64_t index = start(thread); index < start(thread + 1); ++index) {
        Coins coins(key, index % plan.period);
        parts[thread].add(own_make(index, coins), index, plan, coins);
      }
    });
  });
  CollectionColumns& all = parts.front();
  for (size_t i = 1; i < parts.size(); ++i) all.add(std::exchange(parts[i], {}));

  const size_t nodes = all.graph_of.size();
  const size_t examples = all.roles.size();
  Dataset data;
  all.edges.directed = directed;
  all.edges.weighted = comm.any(!all.edge_numbers.empty());
  if (all.edges.weighted)
    data.edge_features.numbers = table_of(comm, all.edges.size(), std::move(all.edge_numbers));
  data.graph = union_of_graphs(comm, std::move(all.edges), std::move(all.graph_of), plan.graphs);
  data.node_features.categories = table_of(comm, nodes, std::move(all.categories));
  data.node_features.numbers = table_of(comm, nodes, std::move(all.numbers));
  data.labels_graphs = plan.labels_graphs;
  data.labels = table_of(comm, examples, std::move(all.labels));
  data.split = table_of(comm, examples, std::move(all.roles));
  return data;
}

Role role_by_place(int64_t index, int64_t graphs, const std::array<int64_t, 3>& parts) {
  const int64_t place = index * (parts[0] + parts[1] + parts[2]) / graphs;
  if (place < parts[0]) return Role::train;
  return place < parts[0] + parts[1] ? Role::valid : Role::test;
}

TargetChoice::TargetChoice(const Settings& settings, std::vector<std::string> names) {
  names.emplace_back("all");
  chosen_ = settings.index_of("target", names);
}

std::vector<float> TargetChoice::of(std::vector<float> values) const {
  if (chosen_ == values.size()) return values;
  return {values[chosen_]};
}

}  // namespace lockstep
