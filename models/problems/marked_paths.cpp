// The answer is right if it holds the marks, ends only in marks, and is in one piece within each tree.
#include "models/problems/marked_paths.hpp"

#include "models/problems/groups.hpp"

namespace lockstep {

void MarkedPaths::admit(const Question& question) {
  const Share& share = question.share;
  const int64_t cycles = share.facts.links - share.facts.nodes + count_groups(share, components_of(share));
  if (cycles > 0)
    throw InputError("path finding needs a forest, and this graph has {} edges too many", cycles);
}

Verdict MarkedPaths::check(const Question& question, std::span<const Output> answer) {
  const Share& share = question.share;
  const Array<Output> on_path = share.halo.with_ghosts(answer);
  const auto chosen_neighbours = [&](size_t node) {
    return std::ranges::count_if(share.ports.of(node), [&](LocalId other) { return on_path[other] == 1; });
  };
  // In a forest, the pieces are as many as the nodes less the edges.
  const Array<int64_t> twice_pieces = sum_over_groups(share, components_of(share), [&](size_t node) {
    return answer[node] == 1 ? 2 - chosen_neighbours(node) : 0;
  });
  const std::span<const double> inputs = question.options.inputs;
  Verdict verdict = judge_nodes(share, [&](LocalId node) -> const char* {
    if (answer[node] != 0 && answer[node] != 1) return "its output is neither 0 nor 1";
    if (inputs.empty() || inputs[node] == 0)
      return answer[node] == 1 && chosen_neighbours(node) < 2 ? "a path ends at it, and it has no mark"
                                                              : nullptr;
    if (answer[node] == 0) return "it is marked, and not on a path";
    return twice_pieces[node] > 2 ? "the paths of its tree are not connected" : nullptr;
  });
  verdict.figures = {{"set_size", count_ones(share, answer)}};
  return verdict;
}

}  // namespace lockstep
