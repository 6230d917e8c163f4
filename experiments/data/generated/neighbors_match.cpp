// NeighborsMatch: some nodes hold a key each, and a distant target must give the answer that goes with its
// own key. All keys must cross the graph, since none of their holders knows which one is wanted.
//   On a tree (Alon and Yahav 2021) the leaves hold keys and answers, and arcs lead up to the target.
//   On a given graph (Banerjee et al. 2022) the first nodes hold the keys, the last is the target, and the
//   answer is the id of the key's holder.
#include "experiments/data/generated/collection.hpp"

namespace lockstep {
namespace {

constexpr int64_t most_examples = 100'000'000;
/// The orders of so many items can be numbered.
constexpr int64_t numbered_items = 20;

int64_t numbered_orders(int64_t items) {
  int64_t orders = 1;
  for (int64_t i = 2; i <= std::min(items, numbered_items); ++i) orders *= i;
  return orders;
}

/// An order of 0 .. items - 1, which differs for each `index` below `numbered_orders(items)`.
std::vector<int64_t> order_of(int64_t items, int64_t index, uint64_t key) {
  std::vector<int64_t> order(items);
  std::iota(order.begin(), order.end(), 0);
  Coins coins(key, index);
  uint64_t digits = Permutation(key, numbered_orders(items))(index);
  for (int64_t left = items; left > 1; --left) {
    const uint64_t pick =
        left > numbered_items ? coins.below(left) : std::exchange(digits, digits / left) % left;
    std::swap(order[left - 1], order[pick]);
  }
  return order;
}

/// Each order of the keys is asked about once for each answer. A fifth of each answer's examples is tested.
struct MatchQuery {
  MatchQuery(int64_t index, int64_t keys, uint64_t seed)
      : order(order_of(keys, index / keys, random_key(seed, "orders of keys"))),
        answer(index % keys),
        role((index / keys + answer) % 5 == 4 ? Role::test : Role::train) {}

  /// Only the target has a label. Each node has two categories, which are 0 so far.
  LabelledGraph asked_at(const SmallGraph& graph, uint32_t target) const {
    LabelledGraph made{.graph = graph,
                       .categories = std::vector<int64_t>(2 * graph.size(), 0),
                       .labels = std::vector<float>(graph.size(), NAN),
                       .role = role};
    made.labels[target] = static_cast<float>(answer);
    made.categories[2 * target] = order[answer] + 1;
    return made;
  }

  std::vector<int64_t> order;  // by answer: its key
  int64_t answer;
  Role role;
};

CollectionPlan make_match_plan(const Settings& settings, const SmallGraph& graph, int64_t keys,
                               int64_t usual_examples) {
  const int64_t most = std::min(numbered_orders(keys), most_examples / keys);
  const int64_t orders = settings.integer_or("orders", std::min(most, usual_examples / keys), 1, most);
  return {orders * keys, static_cast<double>(graph.size()), static_cast<double>(graph.edge_count()), false};
}

/// `own`, and what suits both kinds.
Settings training_defaults(Settings own) {
  return own.fill_from({{"hidden", "32"},
                        {"encoder", "true"},
                        {"residual", "true"},
                        {"head", "linear"},
                        {"dropout", "0"},
                        {"heads", "4"},
                        {"steps", "1"},
                        {"schedule", "cosine"},
                        {"batch-size", "64"},
                        {"normalise", "false"}});
}

Dataset on_tree(const DataRequest& request, const Settings& settings) {
  const int64_t depth = settings.integer_or("depth", 3, 1, 12);
  const int64_t leaves = int64_t{1} << depth;
  SmallGraph tree(2 * leaves - 1);
  for (uint32_t child = 1; child < tree.size(); ++child) tree.link((child - 1) / 2, child);
  CollectionPlan plan = make_match_plan(settings, tree, leaves, std::min<int64_t>(1000 * leaves, 32'000));
  plan.links = Links::towards_lower;
  Dataset data = generate_collection(request, plan, [&](int64_t index, Coins& /*coins*/) {
    const MatchQuery question(index, leaves, request.seed);
    LabelledGraph made = question.asked_at(tree, 0);
    for (int64_t answer = 0; answer < leaves; ++answer) {
      const int64_t key = question.order[answer];
      made.categories[2 * (leaves - 1 + key)] = key + 1;
      made.categories[2 * (leaves - 1 + key) + 1] = answer + 1;
    }
    return made;
  });
  data.defaults = training_defaults({{"layers", std::to_string(depth + 1)},
                                     {"norm", "none"},
                                     {"lr", "0.005"},
                                     {"warmup", "10"},
                                     {"clip", "0.5"},
                                     {"epochs", "800"}});
  return data;
}

SmallGraph read_whole(const DataRequest& request, const std::string& source) {
  SmallGraph graph;
  request.comm.together([&] {
    graph = small_graph_of(
        load_dataset(
            {.source = source, .read = {.undirected = true}, .seed = request.seed, .graph_only = true})
            .graph);
  });
  return graph;
}

Dataset on_graph(const DataRequest& request, const Settings& settings) {
  const std::string& source = settings.text("graph");
  const SmallGraph graph =
      read_whole(request, source == "cliques" ? "path-of-cliques:cliques=3,size=10" : source);
  const int64_t keys = settings.integer_or("keys", 9, 2, 1000);
  if (keys >= graph.size())
    throw InputError("neighbors-match: {} has {} nodes, too few for {} keys and a target", source,
                     graph.size(), keys);
  const uint32_t target = graph.size() - 1;
  const CollectionPlan plan = make_match_plan(settings, graph, keys, 10'000);
  Dataset data = generate_collection(request, plan, [&](int64_t index, Coins& /*coins*/) {
    const MatchQuery question(index, keys, request.seed);
    LabelledGraph made = question.asked_at(graph, target);
    for (int64_t node = 0; node < keys; ++node) made.categories[2 * node] = question.order[node] + 1;
    for (uint32_t node = 0; node < graph.size(); ++node) made.categories[2 * node + 1] = node;
    return made;
  });
  data.defaults = training_defaults({{"layers", "7"}, {"norm", "batch"}, {"lr", "0.003"}, {"epochs", "30"}});
  return data;
}

// NOLINTNEXTLINE(performance-unnecessary-value-param): every task has this signature.
Dataset neighbors_match(const DataRequest& request, Settings settings) {
  if (settings.has("graph") ? settings.has("depth") : settings.has("keys"))
    throw InputError("neighbors-match takes either a tree's depth, or a graph and its keys");
  return settings.has("graph") ? on_graph(request, settings) : on_tree(request, settings);
}

const Register<GeneratedTask> neighbors_match_task(
    {"neighbors-match",
     "a distant node must find its key, up a tree or across graph=cliques or a file",
     {"depth", "graph", "keys", "orders"},
     neighbors_match});

}  // namespace
}  // namespace lockstep
