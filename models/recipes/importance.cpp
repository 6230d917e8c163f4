// An answer's weight flows back through the trees. Each divides it among its quantities in proportion to
// their positive Shapley values. A node keeps the part of its own state, and the part of a count goes in
// equal shares to the nodes that were counted; if there are none, to all that could have been.
#include "models/recipes/importance.hpp"

#include "partitions/support/threads.hpp"

namespace lockstep {
namespace {

constexpr double rounding = 1e-12;

using Values = std::vector<std::pair<Quantity, double>>;

/// What the way to a leaf asks of one quantity.
struct Condition {
  Quantity quantity;
  double chance = 1;  // that it holds if the quantity is not known
  double holds = 1;   // 0 or 1, in the row
};

/// The game's worth is the product over the conditions of `holds` or `chance`. A player's value is (holds -
/// chance) times the integral over t in 0..1 of the others' product of t holds + (1 - t) chance.
void add_leaf(const std::vector<Condition>& way, Values& values) {
  std::vector<double> bernstein;  // that product's coefficients, whose mean is the integral
  for (const Condition& player : way) {
    bernstein.assign(1, 1);
    for (const Condition& other : way) {
      if (&other == &player) continue;
      const size_t degree = bernstein.size();
      bernstein.push_back(0);
      for (size_t k = degree; k > 0; --k) {
        const double share = static_cast<double>(k) / static_cast<double>(degree);
        bernstein[k] = share * other.holds * bernstein[k - 1] + (1 - share) * other.chance * bernstein[k];
      }
      bernstein[0] *= other.chance;
    }
    auto entry = std::ranges::find(values, player.quantity, &Values::value_type::first);
    if (entry == values.end()) entry = values.emplace(entry, player.quantity, 0);
    entry->second += (player.holds - player.chance) *
                     std::accumulate(bernstein.begin(), bernstein.end(), 0.0) /
                     static_cast<double>(bernstein.size());
  }
}

template <class Row>
void add_leaves(const DecisionTree& tree, uint32_t place, const Row& row, uint32_t answer,
                std::vector<Condition>& way, Values& values) {
  const DecisionTree::Node& node = tree.nodes[place];
  if (node.is_leaf()) {
    if (node.answer == answer) add_leaf(way, values);
    return;
  }
  const size_t known = way.size();
  const size_t which = std::ranges::find(way, node.quantity, &Condition::quantity) - way.begin();
  if (which == known) way.push_back({node.quantity});
  const Condition before = way[which];
  for (const uint32_t next : {node.yes, node.no}) {
    const double share =
        node.rows > 0 ? static_cast<double>(tree.nodes[next].rows) / static_cast<double>(node.rows) : 0.5;
    way[which] = {node.quantity, before.chance * share, next == node.next(row) ? before.holds : 0};
    add_leaves(tree, next, row, answer, way, values);
  }
  way[which] = before;
  way.resize(known);
}

/// The quantities that spoke for a row's answer, with `weight` divided among them.
Values reasons(const DecisionTree& tree, const TreeRows& rows, size_t row, double weight) {
  if (weight == 0) return {};
  Values values = shapley_values(tree, rows, row);
  std::erase_if(values, [](const auto& entry) { return entry.second < rounding; });
  double total = 0;
  for (const auto& entry : values) total += entry.second;
  for (auto& entry : values) entry.second *= weight / total;
  return values;
}

/// Adds to `gifts`, by state, what each node in that state gets of `amount`. Returns false if there is no
/// node.
bool share_out(double amount, std::optional<Quantity> quantity, std::span<const int64_t> counts,
               double* gifts) {
  const auto is_counted = [&](size_t state) {
    return quantity && (state == state_of(quantity->column) ||
                        (quantity->compares() && state == state_of(quantity->minus)));
  };
  int64_t counted = 0;
  for (size_t state = 0; state < counts.size(); ++state) counted += is_counted(state) ? counts[state] : 0;
  const int64_t heirs = counted > 0 ? counted : std::reduce(counts.begin(), counts.end());
  for (size_t state = 0; state < counts.size() && heirs > 0; ++state) {
    if (counted == 0 || is_counted(state)) gifts[state] += amount / static_cast<double>(heirs);
  }
  return heirs > 0;
}

/// The weight that each owned node holds in each layer.
class Flow {
 public:
  Flow(const Recipe& recipe, const RecipeInput& input)
      : recipe_(recipe),
        input_(input),
        share_(input.share),
        evaluation_(input, recipe),
        held_(recipe.layers() + 1, Array<double>(share_.owned, 0)) {}

  Array<double> run(const Array<double>& weights) && {
    input_.census ? leave_graphs(weights) : leave_nodes(weights);
    for (size_t layer = recipe_.layers(); layer > 0; --layer) leave_layer(layer);
    return std::move(held_.front());
  }

 private:
  void leave_nodes(const Array<double>& weights) {
    const TreeRows rows = evaluation_.rows_of(recipe_, recipe_.output_tree());
    parallel_for(rows.count, [&](size_t node) {
      const Values parts = reasons(recipe_.trees.back(), rows, node, weights[node]);
      if (parts.empty()) held_[0][node] = weights[node];
      for (const auto& [quantity, amount] : parts) held_[group_of(quantity.column)][node] += amount;
    });
  }

  void leave_graphs(const Array<double>& weights) {
    const TreeRows rows = evaluation_.rows_of(recipe_, recipe_.output_tree());
    const Array<int64_t> counts = evaluation_.graph_counts(recipe_);
    const size_t states = recipe_.states;
    const size_t width = held_.size() * states;
    Array<double> gifts(counts.size(), 0);
    parallel_for(rows.count, [&](size_t graph) {
      const Values parts = reasons(recipe_.trees.back(), rows, graph, weights[graph]);
      if (parts.empty())
        share_out(weights[graph], std::nullopt, std::span(counts).subspan(graph * width, states),
                  &gifts[graph * width]);
      for (const auto& [quantity, amount] : parts) {
        const size_t first = graph * width + group_of(quantity.column) * states;
        share_out(amount, quantity, std::span(counts).subspan(first, states), &gifts[first]);
      }
    });
    const auto gifts_at = input_.census->at_nodes(gifts, width);
    parallel_for(share_.owned, [&](size_t node) {
      for (size_t layer = 0; layer < held_.size(); ++layer)
        held_[layer][node] = gifts_at(node)[layer * states + evaluation_.states(layer)[node]];
    });
  }

  /// Nodes collect their gifts in port order, so that the sums do not depend on the partition.
  void leave_layer(size_t layer) {
    const TreeRows rows = evaluation_.rows_of(recipe_, layer);
    const Array<int64_t> counts = evaluation_.neighbour_counts(recipe_, layer - 1);
    const size_t states = recipe_.states;
    Array<double>& earlier = held_[layer - 1];
    Array<double> gifts(share_.with_ghosts() * states, 0);
    parallel_for(share_.owned, [&](size_t node) {
      const Values parts = reasons(recipe_.trees[layer], rows, node, held_[layer][node]);
      if (parts.empty()) earlier[node] += held_[layer][node];
      for (const auto& [quantity, amount] : parts) {
        if (!recipe_.is_count(layer, quantity.column) ||
            !share_out(amount, quantity, std::span(counts).subspan(node * states, states),
                       &gifts[node * states]))
          earlier[node] += amount;
      }
    });
    share_.halo.refresh(gifts, states);
    const Ports<LocalId>& ports = share_.ports;
    parallel_for(share_.owned, [&](size_t node) {
      for (size_t port = ports.offsets[node]; port < ports.offsets[node + 1]; ++port) {
        if (ports.direction(port) != Direction::in)
          earlier[node] += gifts[ports.neighbours[port] * states + evaluation_.states(layer - 1)[node]];
      }
    });
  }

  const Recipe& recipe_;
  const RecipeInput& input_;
  const Share& share_;
  Evaluation evaluation_;
  std::vector<Array<double>> held_;
};

}  // namespace

Values shapley_values(const DecisionTree& tree, const TreeRows& rows, size_t row) {
  std::vector<Condition> way;
  Values values;
  add_leaves(tree, 0, rows[row], tree.decide(rows[row]), way, values);
  return values;
}

Array<double> node_importance(const Recipe& recipe, const RecipeInput& input, const Array<double>& weights) {
  return Flow(recipe, input).run(weights);
}

}  // namespace lockstep
