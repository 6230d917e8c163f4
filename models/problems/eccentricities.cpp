// The checkers search from all nodes, many at once in the bits of a word.
#include "models/problems/eccentricities.hpp"

#include "models/problems/groups.hpp"
#include "models/problems/limits.hpp"
#include "models/problems/searches.hpp"

namespace lockstep {
namespace {

Array<int64_t> eccentricities_of(const Share& share) {
  Array<int64_t> farthest(share.owned, 0);
  SearchFromAll{.last_level = share.facts.nodes,
                .reached = [&](LocalId node, const Searches& /*searches*/,
                               int64_t hops) { farthest[node] = std::max(farthest[node], hops); }}
      .run(share);
  return farthest;
}

Verdict compare(const Share& share, std::span<const int64_t> answer, const Array<int64_t>& expected) {
  Verdict verdict = judge_nodes(share, [&](LocalId node) -> const char* {
    if (answer[node] == expected[node]) return nullptr;
    return answer[node] < expected[node] ? "a search finds a greater distance"
                                         : "no search finds so great a distance";
  });
  verdict.figures = {{"diameter", largest_output(share, answer)}};
  return verdict;
}

}  // namespace

void Eccentricities::admit(const Question& question) {
  admit_all_pairs(question.share, "eccentricities", most_work, 0);
}

Verdict Eccentricities::check(const Question& question, std::span<const Output> answer) {
  return compare(question.share, answer, eccentricities_of(question.share));
}

Verdict Diameters::check(const Question& question, std::span<const Output> answer) {
  const Share& share = question.share;
  const Array<int64_t> eccentricities = eccentricities_of(share);
  return compare(share, answer,
                 over_groups<int64_t>(
                     share, components_of(share), 0, [&](size_t node) { return eccentricities[node]; },
                     std::ranges::max));
}

}  // namespace lockstep
