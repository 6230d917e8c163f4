// The checker searches from all nodes, and compares each list with a 64-bit fingerprint of what it must hold.
#include "models/problems/balls.hpp"

#include "models/problems/searches.hpp"
#include "partitions/mpi/job_memory.hpp"
#include "partitions/support/random.hpp"

namespace lockstep {
namespace {

uint64_t factor_of(int64_t hops) { return hash_of(hops) | 1U; }

/// Collective: for each owned node, the sum over its ball of `hash_of(source, target) * factor_of(hops)`.
Array<uint64_t> fingerprints_of(const Share& share, int64_t radius) {
  Array<uint64_t> fingerprints(share.owned, 0);
  if (radius == 0) return fingerprints;
  std::array<uint64_t, searches_at_once> edges_of_source{};
  const auto begin_batch = [&](int64_t first, std::span<const LocalId> sources) {
    edges_of_source.fill(0);
    for (const LocalId source : sources) {
      for (const LocalId target : share.ports.of(source))
        edges_of_source[share.ids[source] - first] += hash_of(share.ids[source], share.ids[target]);
    }
    share.comm.reduce(Reduction::sum, edges_of_source);
    return true;
  };
  const auto reached = [&](LocalId node, const Searches& searches, int64_t hops) {
    uint64_t edges = 0;
    for (size_t word = 0; word < searches.size(); ++word) {
      for (uint64_t bits = searches[word]; bits != 0; bits &= bits - 1)
        edges += edges_of_source[64 * word + std::countr_zero(bits)];
    }
    fingerprints[node] += edges * factor_of(hops);
  };
  SearchFromAll{radius - 1, begin_batch, reached}.run(share);
  return fingerprints;
}

}  // namespace

void Balls::admit(const Question& question) {
  const Share& share = question.share;
  const int64_t hops = radius(question.parameters);
  if (hops == 0) return;
  double listed = 0;
  const auto within_limit = [&](auto... /*batch*/) {
    return share.comm.sum(listed) <= most_work * share.comm.size();
  };
  // Whichever search reaches a node, that search's source lists the node's edges.
  const auto reached = [&](LocalId node, const Searches& searches, int64_t /*hops*/) {
    size_t count = 0;
    for (const uint64_t word : searches) count += std::popcount(word);
    listed += static_cast<double>(count * share.ports.degree(node));
  };
  SearchFromAll{hops - 1, within_limit, reached}.run(share);
  if (!within_limit()) {
    throw InputError(
        "the balls of radius {} hold more than the limit of {:.3g} edges for each rank; lower --hops", hops,
        most_work);
  }
  constexpr double bytes_per_edge = 80;
  require_job_memory(share.comm, share.comm.sum(listed) * bytes_per_edge,
                     fmt::format("the balls of radius {}", hops));
}

Verdict Balls::check(const Question& question, const Lists<SeenEdge>& answer) {
  const Array<uint64_t> expected = fingerprints_of(question.share, radius(question.parameters));
  Verdict verdict = judge_nodes(question.share, [&](LocalId node) {
    uint64_t fingerprint = 0;
    for (const SeenEdge& edge : answer[node])
      fingerprint += hash_of(edge.source, edge.target) * factor_of(edge.hops);
    return fingerprint == expected[node] ? nullptr : "its list is not the edges that a search finds";
  });
  verdict.figures = {{"entries", question.share.comm.sum<int64_t>(std::ssize(answer.items))}};
  return verdict;
}

}  // namespace lockstep
