// Both are checked against the components that union-find gives.
#include "models/problems/connectivity.hpp"

#include "models/problems/groups.hpp"

namespace lockstep {

Verdict ComponentNames::check(const Question& question, std::span<const Output> answer) {
  const Share& share = question.share;
  const Array<GlobalId> components = components_of(share);
  const Array<GlobalId> names = share.halo.with_ghosts(answer);
  const Array<int64_t> namesakes =
      sum_over_groups(share, components, [&](size_t node) { return names[node] == share.ids[node] ? 1 : 0; });
  Verdict verdict = judge_nodes(share, [&](LocalId node) -> const char* {
    if (std::ranges::any_of(share.ports.of(node), [&](LocalId other) { return names[other] != names[node]; }))
      return "a neighbour has another name for their component";
    return namesakes[node] == 0 ? "its component is not named after a member" : nullptr;
  });
  verdict.figures = {{"components", count_groups(share, answer)}};
  return verdict;
}

Verdict Leaders::check(const Question& question, std::span<const Output> answer) {
  const Share& share = question.share;
  const Array<int64_t> leaders =
      sum_over_groups(share, components_of(share), [&](size_t node) { return answer[node] == 1 ? 1 : 0; });
  Verdict verdict = judge_nodes(share, [&](LocalId node) -> const char* {
    if (answer[node] != 0 && answer[node] != 1) return "its output is neither 0 nor 1";
    if (leaders[node] == 0) return "its component has no leader";
    return answer[node] == 1 && leaders[node] > 1 ? "it is one of several leaders in its component" : nullptr;
  });
  verdict.figures = {{"leaders", count_ones(share, answer)}};
  return verdict;
}

void RingLeaders::admit(const Question& question) {
  const GraphFacts& graph = question.share.facts;
  if (graph.links != graph.nodes || graph.max_degree > 2)
    throw InputError("this election needs a ring, in which every node has two neighbours");
}

}  // namespace lockstep
