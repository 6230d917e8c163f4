// DeepWalk (Perozzi, Al-Rfou and Skiena 2014), with negative sampling in place of the hierarchical softmax.
// In each pass one walker starts at every node, and the walks are then sentences for skip-gram, in shuffled
// order. Walking is rounds. Negatives are nobody's neighbours, so training is collectives.
#include "models/structure/embedding.hpp"
#include "partitions/support/log.hpp"
#include "runtime/kernels/skip_gram.hpp"
#include "runtime/training/skip_gram_tables.hpp"
#include "runtime/walkers/walk_engine.hpp"

namespace lockstep {
namespace {

/// How many walks are trained on at a time. Their pairs outweigh the tables, which pass through every rank.
int64_t walks_per_batch(int64_t nodes, int64_t pairs_per_walk) {
  constexpr int64_t pairs_per_node = 32;
  constexpr int64_t least_pairs = 1 << 16;
  return std::clamp<int64_t>(std::max(least_pairs, pairs_per_node * nodes) / pairs_per_walk, 1, nodes);
}

Embedding deep_walk(const Share& share, const Settings& settings, uint64_t seed) {
  constexpr int64_t most = 10'000;
  const Communicator& comm = share.comm;
  const int64_t nodes = share.facts.nodes;
  const int64_t passes = settings.integer("walks", 1, most);
  const int64_t length = settings.integer("length", 2, most);
  const int64_t window = std::min(settings.integer("window", 1, 1000), length - 1);
  const double rate = settings.real("lr", 0, 1);
  const int64_t batch = walks_per_batch(nodes, length * (window + 1));

  Stopwatch stopwatch;
  const WalkEngine engine(share, WalkerKind::rule_of(settings.text("walker")), seed);
  Embedding result{.set_up = engine.set_up(), .seconds = {{"walk", stopwatch.lap()}}};
  SkipGramTables tables(
      share, {static_cast<size_t>(settings.integer("dimensions", 1, most)), static_cast<size_t>(window),
              static_cast<size_t>(settings.integer("negatives", 1, kernels::most_negatives)), seed});
  Progress progress("walk", passes * nodes);
  for (int64_t pass = 0; pass < passes; ++pass) {
    result.seconds["train"] += stopwatch.lap();
    const WalkOutcome walks =
        engine.run({.walks = nodes, .first = pass * nodes, .steps = length - 1, .records_paths = true});
    result.ledger += walks.ledger;
    result.seconds["walk"] += stopwatch.lap();

    const Permutation order(hash_of(random_key(seed, "order of walks"), pass), nodes);
    for (int64_t begin = 0; begin < nodes; begin += batch) {
      const Ranges own = Ranges::even(comm, std::min(batch, nodes - begin));
      Array<int64_t> chosen;
      for (int64_t i = own.begin(); i < own.end(); ++i)
        chosen.push_back(static_cast<int64_t>(order(begin + i)));
      const int64_t done = pass * nodes + begin;
      const double left = 1 - static_cast<double>(done) / static_cast<double>(passes * nodes);
      result.counts["pairs"] += tables.train(walks.paths.fetch(comm, chosen), length, done + own.begin(),
                                             static_cast<float>(rate * left));
      ++result.ledger.collectives;
      if (progress.due()) progress.show(done, "");
    }
  }
  result.vectors = tables.vectors();
  result.ledger.collectives += tables.collectives();
  result.seconds["train"] += stopwatch.lap();
  if (comm.any(!std::ranges::all_of(result.vectors.values, [](float value) { return std::isfinite(value); })))
    throw RunError("the embedding is NaN or infinite; try a lower --lr");
  return result;
}

const Register<EmbeddingMethod> deep_walk_embedding_method(
    {.name = "deepwalk",
     .summary = "skip-gram on random walks; with --walker node2vec:p=P,q=Q it is node2vec",
     .embed = deep_walk,
     .options = {{"dimensions", "N", "deepwalk: of a vector (128)"},
                 {"walker", "WALKER", "deepwalk: see `list` (uniform)"},
                 {"walks", "N", "deepwalk: from each node (10)"},
                 {"length", "N", "deepwalk: nodes in a walk (40)"},
                 {"window", "N", "deepwalk: how many steps apart a pair may be (10)"},
                 {"negatives", "N", "deepwalk: drawn for each pair (5)"},
                 {"lr", "X", "deepwalk: the first learning rate, which falls linearly to 0 (0.025)"}},
     .defaults = {{"dimensions", "128"},
                  {"walker", "uniform"},
                  {"walks", "10"},
                  {"length", "40"},
                  {"window", "10"},
                  {"negatives", "5"},
                  {"lr", "0.025"}}});

}  // namespace
}  // namespace lockstep
