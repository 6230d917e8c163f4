#include "models/problems/node_sets.hpp"

namespace lockstep {
namespace {

/// A maximal independent set is one that dominates.
Verdict check_domination(const Share& share, std::span<const int64_t> answer, bool independent) {
  const Array<int64_t> chosen = share.halo.with_ghosts(answer);
  const auto in_set = [&](LocalId node) { return chosen[node] == 1; };
  Verdict verdict = judge_nodes(share, [&](LocalId node) -> const char* {
    if (chosen[node] != 0 && chosen[node] != 1) return "its output is neither 0 nor 1";
    const bool covered = std::ranges::any_of(share.ports.of(node), in_set);
    if (in_set(node)) return covered && independent ? "it is in the set, and so is a neighbour" : nullptr;
    return covered ? nullptr : "neither it nor a neighbour is in the set";
  });
  verdict.figures = {{"set_size", count_ones(share, answer)}};
  return verdict;
}

}  // namespace

Verdict DominatingSet::check(const Question& question, std::span<const Output> answer) {
  return check_domination(question.share, answer, false);
}

Verdict MaximalIndependentSet::check(const Question& question, std::span<const Output> answer) {
  return check_domination(question.share, answer, true);
}

}  // namespace lockstep
