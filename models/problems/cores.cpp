// No number is too high if each node has as many neighbours with numbers no lower. None is too low if the
// nodes can be peeled off, lowest numbers first, each with no more neighbours left than its number.
#include "models/problems/cores.hpp"

#include "models/problems/searches.hpp"

namespace lockstep {
namespace {

/// Collective: lowers `left` by one for each neighbour of equal number that is peeled off.
void peel(const Share& share, const Array<int64_t>& cores, Array<int64_t>& left) {
  Array<LocalId> ready;
  for (LocalId node{}; node < share.owned; ++node) {
    if (left[node] <= cores[node]) ready.push_back(node);
  }
  const auto lose_neighbour = [&](LocalId node) {
    if (--left[node] == cores[node]) ready.push_back(node);
  };
  while (share.comm.any(!ready.empty())) {
    Array<Addressed<bool>> elsewhere;
    while (!ready.empty()) {
      const LocalId node = ready.back();
      ready.pop_back();
      for (const LocalId other : share.ports.of(node)) {
        if (cores[other] != cores[node]) continue;
        other < share.owned ? lose_neighbour(other) : elsewhere.push_back({other, true});
      }
    }
    for (const auto& notice : send_to_owners(share, elsewhere)) lose_neighbour(notice.node);
  }
}

}  // namespace

Verdict CoreNumbers::check(const Question& question, std::span<const Output> answer) {
  const Share& share = question.share;
  const Array<int64_t> cores = share.halo.with_ghosts(answer);
  Array<int64_t> left(share.owned);
  Verdict verdict = judge_nodes(share, [&](LocalId node) {
    left[node] = std::ranges::count_if(share.ports.of(node),
                                       [&](LocalId other) { return cores[other] >= cores[node]; });
    return left[node] < cores[node] ? "too few of its neighbours are in so high a core" : nullptr;
  });
  if (verdict.valid) {
    peel(share, cores, left);
    verdict = judge_nodes(
        share, [&](LocalId node) { return left[node] > cores[node] ? "it lies in a higher core" : nullptr; });
  }
  verdict.figures = {{"degeneracy", largest_output(share, answer)}};
  return verdict;
}

}  // namespace lockstep
