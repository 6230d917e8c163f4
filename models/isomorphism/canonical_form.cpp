#include "models/isomorphism/canonical_form.hpp"

#include <numeric>

#include "partitions/graph/id_index.hpp"
#include "partitions/support/errors.hpp"

#define _Thread_local thread_local  // nauty's headers are C
#include <nauty/nausparse.h>

static_assert(HAVE_TLS, "nauty must be built with --enable-tls, because threads call it");

namespace lockstep {
namespace {

/// nauty knows no labels, so each labelled arc becomes a node between its tail and its reverse.
ColouredGraph without_labels(const ColouredGraph& graph, const Colours& colours) {
  using Ends = std::pair<uint32_t, uint32_t>;
  Array<std::pair<Ends, uint32_t>> places;
  ColouredGraph plain;
  for (uint32_t node = 0; node < graph.size(); ++node) {
    for (const uint32_t other : graph.neighbours(node)) {
      places.emplace_back(Ends{node, other}, graph.size() + places.size());
      plain.add_arc(places.back().second);
    }
    plain.add_node(colours[node]);
  }
  std::ranges::sort(places);
  for (uint32_t node = 0; node < graph.size(); ++node) {
    graph.for_each_arc(node, [&](uint32_t other, Colour label) {
      plain.add_arc(node);
      plain.add_arc(std::ranges::lower_bound(places, std::pair{Ends{other, node}, 0U})->second);
      plain.add_node(label);
    });
  }
  return plain;
}

/// The nodes in an order that depends on the isomorphism class alone.
std::vector<int> canonical_order(const ColouredGraph& plain, const Colours& colours) {
  const int size = checked_cast<int>(plain.size(), "the graph to canonise");
  std::vector<size_t> starts(plain.arcs.offsets.begin(), plain.arcs.offsets.end());
  std::vector<int> heads(plain.arcs.items.begin(), plain.arcs.items.end());
  std::vector<int> degrees(size);
  std::vector<int> order(size);
  std::vector<int> cell_continues(size, 0);
  std::vector<int> orbits(size);
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [&](int node) { return colours[node]; });
  for (int i = 0; i < size; ++i) {
    degrees[i] = static_cast<int>(plain.neighbours(i).size());
    cell_continues[i] = i + 1 < size && colours[order[i]] == colours[order[i + 1]] ? 1 : 0;
  }
  sparsegraph input{
      .nde = heads.size(), .v = starts.data(), .nv = size, .d = degrees.data(), .e = heads.data()};
  sparsegraph relabelled{};
  DEFAULTOPTIONS_SPARSEGRAPH(options);
  options.getcanon = TRUE;
  options.defaultptn = FALSE;
  statsblk statistics{};
  sparsenauty(&input, order.data(), cell_continues.data(), orbits.data(), &options, &statistics, &relabelled);
  SG_FREE(relabelled);
  if (statistics.errstatus != 0) throw RunError("nauty failed with status {}", statistics.errstatus);
  return order;
}

/// Where all nodes of one stable colour have like arcs to all of another, the colours say so already.
ColouredGraph without_implied_arcs(const ColouredGraph& graph, const Colours& colours) {
  IntegerMap<uint64_t> counts;
  const auto nodes_like = [&](uint32_t node) -> uint64_t& {
    return counts[static_cast<int64_t>(colours[node])];
  };
  const auto arcs_like = [&](uint32_t tail, uint32_t head, Colour label) -> uint64_t& {
    return counts[static_cast<int64_t>(hash_of(colours[tail], label * colours[head]))];
  };
  for (uint32_t node = 0; node < graph.size(); ++node) {
    ++nodes_like(node);
    graph.for_each_arc(node, [&](uint32_t other, Colour label) { ++arcs_like(node, other, label); });
  }
  ColouredGraph rest;
  for (uint32_t node = 0; node < graph.size(); ++node) {
    graph.for_each_arc(node, [&, tails = nodes_like(node)](uint32_t other, Colour label) {
      const uint64_t heads = nodes_like(other) - (colours[other] == colours[node] ? 1 : 0);
      if (arcs_like(node, other, label) < tails * heads) rest.add_arc(other, label);
    });
    rest.add_node(colours[node]);
  }
  return rest;
}

}  // namespace

Colour Canoniser::type_of(const ColouredGraph& graph) {
  colours_ = graph.colours;
  refiner_.refine(graph, colours_);
  // Colour refinement settles the type of a graph whose nodes it tells apart, and of a tree.
  const Colour refined = digest_of(colours_);
  if (count_colours(colours_) == graph.size()) return refined;
  const bool connected = finder_.find(graph, 0).size() == graph.size();
  if (connected && graph.arc_count() + 2 == 2 * size_t{graph.size()}) return refined;
  // The search takes cubic time on many equal pieces, such as those around a hub, so they are typed apart.
  const ColouredGraph rest = without_implied_arcs(graph, colours_);
  if (connected && rest.arc_count() == graph.arc_count()) return type_by_search(graph);
  return hash_of(refined, types_of_components(rest));
}

Colour Canoniser::types_of_components(const ColouredGraph& graph) {
  std::vector<bool> seen(graph.size(), false);
  ColouredGraph component;
  Colour types = 0;
  for (uint32_t root = 0; root < graph.size(); ++root) {
    if (seen[root] || graph.neighbours(root).empty()) continue;
    for (const uint32_t node : cut_ball(graph, graph.colours, root, BallFinder::outside, finder_, component))
      seen[node] = true;
    types += hash_of(type_of(component));
  }
  return types;
}

/// `colours_` are the graph's stable ones.
Colour Canoniser::type_by_search(const ColouredGraph& graph) {
  std::vector<int> order;
  if (std::ranges::all_of(graph.labels, [&](Colour label) { return label == graph.labels.front(); })) {
    order = canonical_order(graph, colours_);
  } else {
    const ColouredGraph plain = without_labels(graph, colours_);
    order = canonical_order(plain, plain.colours);
  }
  for (size_t place = 0; place < order.size(); ++place) {
    if (order[place] < std::ssize(colours_)) colours_[order[place]] = hash_of(colours_[order[place]], place);
  }
  refiner_.refine(graph, colours_, 1);
  return digest_of(colours_);
}

}  // namespace lockstep
