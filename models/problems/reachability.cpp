#include "models/problems/reachability.hpp"

#include "models/problems/searches.hpp"

namespace lockstep {

Verdict Reachability::check(const Question& question, std::span<const Output> answer) {
  const Share& share = question.share;
  Array<uint8_t> reachable(share.owned);
  for (size_t node = 0; node < share.owned; ++node)
    reachable[node] = share.ids[node] == question.options.source ? 1 : 0;
  spread_marks(share, reachable, [&](LocalId /*node*/, size_t port) {
    return includes(share.ports.direction(port), Direction::out);
  });
  Verdict verdict = judge_nodes(share, [&](LocalId node) -> const char* {
    if (answer[node] == reachable[node]) return nullptr;
    return reachable[node] == 1 ? "the source has a path to it, but it was not reached"
                                : "the source has no path to it";
  });
  verdict.figures = {{"reached", count_ones(share, answer)}};
  return verdict;
}

}  // namespace lockstep
