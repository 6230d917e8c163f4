// S_k (Papp and Wattenhofer 2022): 1-WL from the numbers of small induced subgraphs at each node.
#include "models/isomorphism/substructures.hpp"

#include "models/isomorphism/canonical_form.hpp"
#include "partitions/graph/id_index.hpp"
#include "partitions/support/subsets.hpp"

namespace lockstep {
namespace {

constexpr int64_t max_substructure_size = 10;  // a shape's code must fit 63 bits

/// Visits each connected set once, from its lowest node (ESU; Wernicke 2006). A shape's code is a 1 followed,
/// for each member in turn, by a bit for each earlier one that it is next to.
class ConnectedSets {
 public:
  ConnectedSets(const ColouredGraph& graph, size_t largest,
                const std::function<Colour(const ColouredGraph&)>& weight)
      : graph_(graph), largest_(largest), weight_(weight), next_to_(graph.size(), 0) {}

  void operator()(uint64_t root, Colours& sums) {
    root_ = static_cast<uint32_t>(root);
    sums_ = sums.data();
    const Colour total = grow(root_, 1, 1, 0);
    sums[root] += total;
  }

 private:
  /// `added` is the last of `members`, and the candidates from `first` on may follow. Returns the weight of
  /// all larger sets that are reached.
  Colour grow(uint32_t added, size_t members, int64_t code, size_t first) {
    const size_t inherited = candidates_.size();
    const uint32_t bit = 1U << (members - 1);
    for (const uint32_t node : graph_.neighbours(added)) {
      if (node > root_ && next_to_[node] == 0) candidates_.push_back(node);
      next_to_[node] |= bit;
    }
    Colour total = 0;
    for (size_t place = first; place < candidates_.size(); ++place) {
      const uint32_t node = candidates_[place];
      const int64_t longer = code << members | next_to_[node];
      Colour weight = weight_of(longer, members + 1);
      if (members + 1 < largest_) weight += grow(node, members + 1, longer, place + 1);
      sums_[node] += weight;
      total += weight;
    }
    for (const uint32_t node : graph_.neighbours(added)) next_to_[node] &= ~bit;
    candidates_.resize(inherited);
    return total;
  }

  Colour weight_of(int64_t code, size_t members) {
    constexpr size_t most_remembered = 1 << 22;
    if (const auto known = weights_.find(code); known != weights_.end()) return known->second;
    if (weights_.size() == most_remembered) weights_.clear();
    ColouredGraph shape;
    for (uint32_t u = 0; u < members; ++u) {
      for (uint32_t v = 0; v < members; ++v) {
        const auto [earlier, later] = std::minmax(u, v);
        const size_t following_bits = (members * (members - 1) - size_t{later} * (later + 1)) / 2;
        if (u != v && (code >> (following_bits + earlier) & 1) != 0) shape.add_arc(v);
      }
      shape.add_node();
    }
    return weights_[code] = weight_(shape);
  }

  const ColouredGraph& graph_;
  size_t largest_;
  const std::function<Colour(const ColouredGraph&)>& weight_;
  uint32_t root_ = 0;
  Colour* sums_ = nullptr;
  Array<uint32_t> next_to_;  // a bit for each member
  Array<uint32_t> candidates_;
  IntegerMap<Colour> weights_;
};

/// Each connected set has a spanning tree, and no tree has more images than the star.
double most_connected_sets(const ColouredGraph& graph, int64_t size) {
  const auto k = static_cast<double>(size);
  double stars = 0;
  for (uint32_t node = 0; node < graph.size(); ++node)
    stars += std::pow(graph.neighbours(node).size(), k - 1);
  return std::min(binomial(graph.size(), size), stars * std::pow(k, k - 2) / std::tgamma(k + 1));
}

Colouring count(const Settings& parameters, Depth depth) {
  const int64_t k = parameters.integer("k", 1, max_substructure_size);
  return {[=](const ColouredGraph& graph) {
            Effort effort = refinement_effort(graph.volume(), depth);
            for (int64_t size = 2; size <= k; ++size) effort.steps += 4 * most_connected_sets(graph, size);
            return effort;
          },
          [=](const ColouredGraph& graph, const Team& team) {
            Colours colours = sum_over_substructures(
                graph, k, [](const ColouredGraph& shape) { return Canoniser().type_of(shape); }, team);
            std::ranges::transform(colours, graph.colours, colours.begin(), hash_of<Colour>);
            Refiner().refine(graph, colours, depth);
            return colours;
          }};
}

const Register<GraphTest> substructures_graph_test(
    {"count",
     "1-WL from the counts of connected induced subgraphs of at most k nodes",
     {"k"},
     count,
     {{"k", "3"}}});

}  // namespace

Colours sum_over_substructures(const ColouredGraph& graph, size_t largest,
                               const std::function<Colour(const ColouredGraph&)>& weight, const Team& team) {
  return team.add_up(largest < 2 ? 0 : graph.size(), graph.size(),
                     [&] { return ConnectedSets(graph, largest, weight); });
}

}  // namespace lockstep
