#include "models/problems/parities.hpp"

#include "models/problems/searches.hpp"

namespace lockstep {

Verdict DistanceParities::check(const Question& question, std::span<const Output> answer) {
  const Array<int64_t> hops = hops_from(question.share, question.options.source);
  return judge_nodes(question.share, [&](LocalId node) {
    const int64_t parity = hops[node] == unreachable ? unreachable : hops[node] % 2;
    return answer[node] == parity ? nullptr : "a search from the source finds another parity";
  });
}

Verdict PrefixParities::check(const Question& question, std::span<const Output> answer) {
  const Share& share = question.share;
  const Array<int64_t> hops = share.halo.with_ghosts<int64_t>(hops_from(share, question.options.source));
  const Array<int64_t> parities = share.halo.with_ghosts(answer);
  const std::span<const double> inputs = question.options.inputs;
  return judge_nodes(share, [&](LocalId node) -> const char* {
    if (hops[node] == unreachable)
      return answer[node] == unreachable ? nullptr : "the source has no path to it";
    int64_t before = hops[node] == 0 ? 0 : 1;
    for (size_t port = share.ports.offsets[node]; port < share.ports.offsets[node + 1]; ++port) {
      const LocalId neighbour = share.ports.neighbours[port];
      const bool leads_here = includes(Direction::in, share.ports.direction(port));
      if (leads_here && hops[neighbour] < hops[node] && parities[neighbour] == 0) before = 0;
    }
    const int64_t own = !inputs.empty() && inputs[node] != 0 ? 1 : 0;
    return answer[node] == (before ^ own) ? nullptr : "its parity does not follow from the one before it";
  });
}

}  // namespace lockstep
