// Families in which pairs of nodes are chosen independently of the graph so far.
#include <cmath>

#include "partitions/generators/generator.hpp"

namespace lockstep {
namespace {

/// Joins `node` to each of [begin, end) with probability p, jumping from one success to the next.
void sample_range(int64_t node, int64_t begin, int64_t end, double p, Coins& coins, EdgeList& edges) {
  if (p <= 0) return;
  const double scale = 1 / std::log1p(-p);
  for (int64_t other = begin;; ++other) {
    const double skipped = std::floor(std::log1p(-coins.real()) * scale);
    if (skipped >= static_cast<double>(end - other)) return;
    other += static_cast<int64_t>(skipped);
    edges.add(node, other);
  }
}

/// Node v is in block floor(v * blocks / n).
void stochastic_blocks(Generation& graph, int64_t blocks, double p_inside, double p_between) {
  const auto n = static_cast<double>(graph.settings.integer("n", 1));
  const double inside_share = 1 / static_cast<double>(blocks);
  const int64_t nodes =
      graph.declare(n, n * n / 2 * (p_inside * inside_share + p_between * (1 - inside_share)));
  graph.for_each_item(nodes, [=, key = graph.key](int64_t node, EdgeList& edges) {
    const __int128_t block = static_cast<__int128_t>(node) * blocks / nodes;
    const auto block_end = static_cast<int64_t>(((block + 1) * nodes + blocks - 1) / blocks);
    Coins coins(key, node);
    sample_range(node, node + 1, block_end, p_inside, coins, edges);
    sample_range(node, block_end, nodes, p_between, coins, edges);
  });
}

/// The first m places of a shuffle of all pairs. Pair i joins node i mod n to the one i / n + 1 further
/// round.
void gnm(Generation& graph) {
  const int64_t n = graph.settings.integer("n", 1, int64_t{1} << 32);
  const int64_t pairs = n % 2 == 0 ? n / 2 * (n - 1) : (n - 1) / 2 * n;
  const int64_t m = graph.settings.integer("m", 0, pairs);
  graph.declare(static_cast<double>(n), static_cast<double>(m));
  const Permutation shuffle(graph.key, pairs);
  graph.for_each_item(m, [&](int64_t edge, EdgeList& edges) {
    const auto pair = static_cast<int64_t>(shuffle(edge));
    edges.add(pair % n, (pair % n + pair / n + 1) % n);
  });
}

/// Watts and Strogatz: a ring lattice in which each edge's far end is redrawn with probability p.
void watts_strogatz(Generation& graph) {
  const int64_t n = graph.settings.integer("n", 3);
  const int64_t k = graph.settings.integer("k", 2, n - 1);
  const double p = graph.settings.real("p", 0, 1);
  if (k % 2 != 0) throw InputError("watts-strogatz:k must be even, not {}", k);
  graph.declare(static_cast<double>(n), static_cast<double>(n) * static_cast<double>(k) / 2);
  graph.for_each_item(n, [=, key = graph.key](int64_t node, EdgeList& edges) {
    Coins coins(key, node);
    const int64_t strangers = n - 1 - k;
    for (int64_t step = 1; step <= k / 2; ++step) {
      const bool rewired = strangers > 0 && coins.chance(p);
      edges.add(node,
                (node + (rewired ? k / 2 + 1 + static_cast<int64_t>(coins.below(strangers)) : step)) % n);
    }
  });
}

/// Graph500's recursive matrix, with the ids shuffled.
void rmat(Generation& graph) {
  graph.settings.fill_from({{"degree", "16"}, {"a", "0.57"}, {"b", "0.19"}, {"c", "0.19"}});
  const auto scale = static_cast<int>(graph.settings.integer("scale", 0, 62));
  const int64_t degree = graph.settings.integer("degree", 0);
  const double a = graph.settings.real("a", 0, 1);
  const double b = graph.settings.real("b", 0, 1);
  const double c = graph.settings.real("c", 0, 1);
  if (a + b + c > 1) throw InputError("rmat: a + b + c must be at most 1");
  const int64_t nodes = graph.declare(std::exp2(scale), std::exp2(scale) * static_cast<double>(degree));
  const auto threshold = [](double share) { return static_cast<uint64_t>(share * 0x1p16); };
  const std::array<uint64_t, 3> limits{threshold(a), threshold(a + b), threshold(a + b + c)};
  const Permutation shuffle(mix(graph.key), nodes);
  graph.for_each_item(nodes * degree, [&](int64_t edge, EdgeList& edges) {
    Coins coins(graph.key, edge);
    uint64_t row = 0;
    uint64_t column = 0;
    uint64_t bits = 0;
    for (int level = 0; level < scale; ++level, bits >>= 16) {
      if (level % 4 == 0) bits = coins();
      uint64_t quadrant = 0;
      for (const uint64_t limit : limits) quadrant += (bits & 0xffff) >= limit ? 1 : 0;
      row = 2 * row + quadrant / 2;
      column = 2 * column + quadrant % 2;
    }
    edges.add(static_cast<int64_t>(shuffle(row)), static_cast<int64_t>(shuffle(column)));
  });
}

using RandomPairsEntry = Register<Generator>;
const RandomPairsEntry gnp({"gnp", "each pair with probability p", {"n", "p"}, [](Generation& g) {
                              stochastic_blocks(g, 1, g.settings.real("p", 0, 1), 0);
                            }});
const RandomPairsEntry sbm({"stochastic-block",
                            "equal blocks; pairs with probability p inside one and q between two",
                            {"n", "blocks", "p", "q"},
                            [](Generation& g) {
                              stochastic_blocks(g,
                                                g.settings.integer("blocks", 1, g.settings.integer("n", 1)),
                                                g.settings.real("p", 0, 1), g.settings.real("q", 0, 1));
                            }});
const RandomPairsEntry gnm_entry({"gnm", "exactly m random edges", {"n", "m"}, gnm});
const RandomPairsEntry small_world({"watts-strogatz",
                                    "a ring of degree k, each edge rewired with probability p",
                                    {"n", "k", "p"},
                                    watts_strogatz});
const RandomPairsEntry rmat_entry({"rmat",
                                   "2^scale nodes and degree draws per node, skewed as in Graph500",
                                   {"scale", "degree", "a", "b", "c"},
                                   rmat});

}  // namespace
}  // namespace lockstep
