// The plain tests: 1-WL, folklore 2-WL, and isomorphism itself.
#include "models/isomorphism/weisfeiler_lehman.hpp"

#include "models/isomorphism/canonical_form.hpp"

namespace lockstep {
namespace {

/// c'(u, v) = hash(c(u, v), multiset over w of (c(u, w), c(w, v))). With a pair hashed as a(first) b(second),
/// the multisets are one matrix product.
void refine_pairs(size_t n, Colours& pairs, const Team& team) {
  constexpr size_t band = 8;  // rows that share a pass over `seconds`
  Colours seconds(pairs.size());
  std::ranges::transform(pairs, seconds.begin(), [](Colour colour) { return hash_of(colour); });
  Colours next(pairs.size(), 0);
  team.share_out((n + band - 1) / band, [&](int /*thread*/) {
    return [&, n](size_t item) {
      const size_t begin = item * band;
      const size_t end = std::min(n, begin + band);
      for (size_t w = 0; w < n; ++w) {
        const Colour* const second = &seconds[w * n];
        for (size_t u = begin; u < end; ++u) {
          const Colour first = pairs[u * n + w];
          Colour* const sums = &next[u * n];
          for (size_t v = 0; v < n; ++v) sums[v] += first * second[v];
        }
      }
      for (size_t i = begin * n; i < end * n; ++i) next[i] = mix(next[i] + pairs[i]);
    };
  });
  team.comm.reduce(Reduction::sum, next);
  pairs = std::move(next);
}

Colouring wl1(const Settings& /*parameters*/, Depth depth) {
  return {.effort = [=](const ColouredGraph& graph) { return refinement_effort(graph.volume(), depth); },
          .colours =
              [=](const ColouredGraph& graph, const Team& /*team*/) {
                Colours colours = graph.colours;
                Refiner().refine(graph, colours, depth);
                return colours;
              },
          .uses_team = false};
}

Colouring wl2_folklore(const Settings& /*parameters*/, Depth depth) {
  return {[=](const ColouredGraph& graph) { return folklore_effort(graph.size(), depth); },
          [=](const ColouredGraph& graph, const Team& team) { return folklore_colours(graph, team, depth); }};
}

Colouring isomorphism(const Settings& /*parameters*/, Depth depth) {
  if (depth) throw InputError("the isomorphism test has no rounds, so it takes no --layers");
  return {
      .effort = [](const ColouredGraph& graph) { return refinement_effort(graph.volume(), {}); },
      .colours = [](const ColouredGraph& graph, const Team&) { return Colours{Canoniser().type_of(graph)}; },
      .colours_nodes = false,
      .uses_team = false};
}

const Register<GraphTest> wl1_entry(
    {"wl1", "colour refinement, the bound of plain message passing", {}, wl1});
const Register<GraphTest> wl2_entry(
    {"wl2-folklore", "refinement of pairs, also called 3-WL; the bound of PPGN", {}, wl2_folklore});
const Register<GraphTest> isomorphism_entry({"isomorphism", "the truth, from nauty", {}, isomorphism});

}  // namespace

Colours folklore_colours(const ColouredGraph& graph, const Team& team, Depth depth) {
  const size_t n = graph.size();
  Colours pairs(n * n, random_key(0, "no arc"));
  for (uint32_t u = 0; u < n; ++u) {
    pairs[u * n + u] = graph.colours[u];
    graph.for_each_arc(u, [&](uint32_t v, Colour label) { pairs[u * n + v] = hash_of(label); });
  }
  // The first round that splits nothing still counts: its colours record how the classes meet.
  size_t classes = count_colours(pairs);
  for (int64_t round = 0; round != depth; ++round) {
    refine_pairs(n, pairs, team);
    if (depth) continue;
    const size_t before = std::exchange(classes, count_colours(pairs));
    if (classes <= before) break;
  }
  const Colour whole = digest_of(pairs);
  Colours colours(n);
  for (size_t u = 0; u < n; ++u) colours[u] = hash_of(whole, pairs[u * n + u]);
  return colours;
}

Effort folklore_effort(double nodes, Depth depth) {
  const double rounds = depth ? static_cast<double>(*depth) : 2 + std::log2(1 + nodes);
  constexpr double products_per_step = 4;  // they are vectorised
  return {nodes * nodes * (16 + nodes / products_per_step) * std::max(1.0, rounds), 72 * nodes * nodes};
}

}  // namespace lockstep
