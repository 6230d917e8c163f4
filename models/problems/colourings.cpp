#include "models/problems/colourings.hpp"

#include "runtime/rounds/collective.hpp"

namespace lockstep {
namespace {

Verdict check_colouring(const Share& share, std::span<const int64_t> answer, int64_t allowed) {
  const Array<int64_t> colours = share.halo.with_ghosts(answer);
  Verdict verdict = judge_nodes(share, [&](LocalId node) -> const char* {
    if (colours[node] == unreachable) return "it has no colour";
    if (colours[node] < 0 || colours[node] >= allowed) return "its colour is not among those allowed";
    const auto clashes = [&](LocalId other) { return colours[other] == colours[node]; };
    return std::ranges::any_of(share.ports.of(node), clashes) ? "a neighbour has the same colour" : nullptr;
  });
  const bool any_uncoloured = share.comm.any(std::ranges::count(answer, unreachable) > 0);
  verdict.figures = {{"colors", count_distinct(share.comm, answer) - (any_uncoloured ? 1 : 0)}};
  return verdict;
}

}  // namespace

Verdict DeltaPlusOneColouring::check(const Question& question, std::span<const Output> answer) {
  return check_colouring(question.share, answer, question.share.facts.max_degree + 1);
}

Verdict DeltaSquaredColouring::check(const Question& question, std::span<const Output> answer) {
  const int64_t delta = std::clamp<int64_t>(question.share.facts.max_degree, 1, int64_t{1} << 29);
  return check_colouring(question.share, answer, 16 * delta * delta);
}

void ThreeColouring::admit(const Question& question) {
  const Share& share = question.share;
  const Ports<LocalId>& ports = share.ports;
  const Verdict rooted = judge_nodes(share, [&](LocalId node) {
    size_t parents = 0;
    for (size_t port = ports.offsets[node]; port < ports.offsets[node + 1]; ++port)
      parents += is_parent(ports.direction(port), share.ids[ports.neighbours[port]], share.ids[node]) ? 1 : 0;
    return parents > 1 && ports.degree(node) > 2 ? "several parents" : nullptr;
  });
  if (!rooted.valid) {
    throw InputError(
        "three colours in log* n rounds need rings, paths or rooted trees, but here {} nodes have several "
        "parents ({}); `linial` and `coloring` take any graph",
        rooted.objections, share.facts.directed ? "incoming arcs" : "neighbours of lower id");
  }
}

Verdict ThreeColouring::check(const Question& question, std::span<const Output> answer) {
  return check_colouring(question.share, answer, 3);
}

}  // namespace lockstep
