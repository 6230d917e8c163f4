// Each triangle is listed once, at its corner of least degree, and credited to all three corners.
#include "models/problems/triangle_counts.hpp"

#include <cmath>

#include "partitions/graph/id_index.hpp"
#include "partitions/support/threads.hpp"

namespace lockstep {
namespace {

template <class Id>
struct Link {
  Id node;
  uint32_t arcs;
};

struct Credit {
  int64_t triangles = 0;
  int64_t opposite_arcs = 0;

  void operator+=(const Credit& other) {
    triangles += other.triangles;
    opposite_arcs += other.opposite_arcs;
  }
};

/// For owned nodes and ghosts: the neighbours of higher degree that this rank knows.
Lists<Link<LocalId>> upward_links(const Share& share) {
  Array<size_t> degrees(share.with_ghosts());
  for (size_t node = 0; node < share.owned; ++node) degrees[node] = share.ports.degree(node);
  share.halo.refresh(degrees);
  Lists<Link<LocalId>> links;
  for (size_t node = 0; node < share.owned; ++node) {
    for (const LocalId other : share.ports.of(node)) {
      if (std::pair(degrees[other], -share.ids[other]) < std::pair(degrees[node], -share.ids[node])) continue;
      if (links.items.size() > links.offsets.back() && links.items.back().node == other) {
        links.items.back().arcs = 2;
      } else {
        links.items.push_back({other, share.facts.directed ? 1U : 2U});
      }
    }
    links.close_list();
  }
  if (share.halo.peers.empty()) return links;

  Lists<Link<GlobalId>> named{links.offsets, {}};
  for (const auto& link : links.items) named.items.push_back({share.ids[link.node], link.arcs});
  const Lists<Link<GlobalId>> remote = share.halo.ghost_lists(named);
  IntegerMap<LocalId> local;
  for (LocalId node = local_id(share.interior); node < share.with_ghosts(); ++node)
    local[share.ids[node]] = node;
  for (size_t ghost = 0; ghost < remote.size(); ++ghost) {
    for (const auto& link : remote[ghost]) {
      if (const auto found = local.find(link.node); found != local.end())
        links.items.push_back({found->second, link.arcs});
    }
    links.close_list();
  }
  return links;
}

Array<Credit> credit_triangles(const Share& share) {
  const Lists<Link<LocalId>> links = upward_links(share);
  std::vector<Array<Credit>> credits(thread_count(), Array<Credit>(share.with_ghosts()));
  std::vector<Array<uint8_t>> marks(thread_count(), Array<uint8_t>(share.with_ghosts(), 0));
  parallel_chunks(share.owned, 256, [&](size_t begin, size_t end, int thread) {
    Credit* const credit = credits[thread].data();
    uint8_t* const arcs_from_low = marks[thread].data();
    for (size_t low = begin; low < end; ++low) {
      for (const auto& link : links[low]) arcs_from_low[link.node] = static_cast<uint8_t>(link.arcs);
      for (const auto& middle : links[low]) {
        for (const auto& high : links[middle.node]) {
          if (arcs_from_low[high.node] == 0) continue;
          credit[low] += {1, high.arcs};
          credit[middle.node] += {1, arcs_from_low[high.node]};
          credit[high.node] += {1, middle.arcs};
        }
      }
      for (const auto& link : links[low]) arcs_from_low[link.node] = 0;
    }
  });
  Array<Credit>& total = credits[0];
  for (const Array<Credit>& other : std::span(credits).subspan(1)) {
    for (size_t node = 0; node < total.size(); ++node) total[node] += other[node];
  }
  Array<Credit> returned(share.halo.exported.size());
  Transfers transfers;
  share.halo.start_return(transfers, total.data() + share.owned, 1, returned.data());
  transfers.wait();
  for (size_t i = 0; i < returned.size(); ++i) total[share.halo.exported[i]] += returned[i];
  total.resize(share.owned);
  return std::move(total);
}

Verdict with_total(Verdict verdict, const Share& share, const Array<Credit>& credits) {
  Credit total;
  for (const Credit& credit : credits) total += credit;
  verdict.figures = {{"triangles", share.comm.sum(total.triangles) / 3}};
  return verdict;
}

}  // namespace

Verdict TriangleCounts::check(const Question& question, std::span<const Output> answer) {
  const Array<Credit> credits = credit_triangles(question.share);
  const auto objection = [&](LocalId node) {
    return answer[node] == credits[node].triangles ? nullptr : "it lies in another number of triangles";
  };
  return with_total(judge_nodes(question.share, objection), question.share, credits);
}

Verdict ClusteringCoefficients::check(const Question& question, std::span<const Output> answer) {
  const Array<Credit> credits = credit_triangles(question.share);
  const auto objection = [&](LocalId node) {
    const auto ports = question.share.ports.of(node);
    double neighbours = 0;
    for (size_t i = 0; i < ports.size(); ++i) neighbours += i == 0 || ports[i] != ports[i - 1] ? 1 : 0;
    const double expected =
        static_cast<double>(credits[node].opposite_arcs) / std::max(1.0, neighbours * (neighbours - 1));
    return std::abs(answer[node] - expected) <= 1e-9 ? nullptr
                                                     : "its neighbours are joined by another share of arcs";
  };
  return with_total(judge_nodes(question.share, objection), question.share, credits);
}

}  // namespace lockstep
