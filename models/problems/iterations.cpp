#include "models/problems/iterations.hpp"

#include <cmath>

#include "partitions/support/random.hpp"
#include "partitions/support/threads.hpp"
#include "runtime/rounds/collective.hpp"

namespace lockstep {
namespace {

/// Replaces every owned node's value by `next(node, sorted)`, where `sorted` holds `seen(port)` for its
/// ports.
template <class Seen, class Next>
void update_from_sorted(const Share& share, Array<int64_t>& values, const Seen& seen, const Next& next) {
  share.halo.refresh(values);
  Array<int64_t> updated(values.size());
  parallel_chunks(share.owned, 1024, [&](size_t begin, size_t end, int /*thread*/) {
    std::vector<int64_t> sorted;
    for (size_t node = begin; node < end; ++node) {
      sorted.clear();
      for (size_t port = share.ports.offsets[node]; port < share.ports.offsets[node + 1]; ++port)
        sorted.push_back(seen(port));
      std::ranges::sort(sorted);
      updated[node] = next(node, sorted);
    }
  });
  values = std::move(updated);
}

int64_t count_classes(const Share& share, const Array<int64_t>& values) {
  return count_distinct(share.comm, std::span(values).first(share.owned));
}

}  // namespace

Verdict PageRankScores::check(const Question& question, std::span<const Output> answer) {
  const Share& share = question.share;
  const Ports<LocalId>& ports = share.ports;
  const auto nodes = static_cast<double>(share.facts.nodes);
  const double damping = question.parameters.damping;
  const auto sum_over = [&](size_t node, Direction wanted, const auto& term) {
    double sum = 0;
    for (size_t port = ports.offsets[node]; port < ports.offsets[node + 1]; ++port) {
      if (includes(ports.direction(port), wanted)) sum += term(ports.neighbours[port]);
    }
    return sum;
  };
  Array<double> out_degree(share.owned);
  parallel_for(share.owned, [&](size_t node) {
    out_degree[node] = sum_over(node, Direction::out, [](LocalId) { return 1; });
  });
  Array<double> rank(share.owned, 1 / nodes);
  Array<double> passed(share.with_ghosts());
  for (int64_t i = 0; i < iterations(question.parameters); ++i) {
    double sunk = 0;
    for (size_t node = 0; node < share.owned; ++node) {
      passed[node] = rank[node] / std::max(1.0, out_degree[node]);
      sunk += out_degree[node] == 0 ? rank[node] : 0;
    }
    share.halo.refresh(passed);
    const double base = (1 - damping + damping * share.comm.sum(sunk)) / nodes;
    parallel_for(share.owned, [&](size_t node) {
      rank[node] = base + damping * sum_over(node, Direction::in, [&](LocalId from) { return passed[from]; });
    });
  }
  return judge_nodes(share, [&](LocalId node) {
    const bool close = std::abs(answer[node] - rank[node]) <= 1e-6 * std::max(rank[node], 0.01 / nodes);
    return close ? nullptr : "its rank differs from that of the power iteration";
  });
}

Verdict PropagatedLabels::check(const Question& question, std::span<const Output> answer) {
  const Share& share = question.share;
  Array<int64_t> labels(share.ids.begin(), share.ids.end());
  for (int64_t i = 0; i < iterations(question.parameters); ++i) {
    update_from_sorted(
        share, labels, [&](size_t port) { return labels[share.ports.neighbours[port]]; },
        [&](size_t node, const std::vector<int64_t>& sorted) {
          // The first run to exceed the longest so far is the least label of that count.
          int64_t best = labels[node];
          for (size_t at = 0, longest = 0; at < sorted.size(); ++at) {
            if (sorted[at] != sorted[at - longest]) continue;
            best = sorted[at];
            ++longest;
          }
          return best;
        });
  }
  Verdict verdict = judge_nodes(share, [&](LocalId node) {
    return answer[node] == labels[node] ? nullptr : "its label differs from that of the definition";
  });
  verdict.figures = {{"communities", count_classes(share, labels)}};
  return verdict;
}

Verdict RefinedColours::check(const Question& question, std::span<const Output> answer) {
  const Share& share = question.share;
  const std::span<const double> inputs = question.options.inputs;
  Array<int64_t> colours(share.with_ghosts(), 0);
  for (size_t node = 0; node < inputs.size(); ++node)
    colours[node] = std::bit_cast<int64_t>(inputs[node] + 0.0);
  const auto refine = [&] {
    update_from_sorted(
        share, colours,
        [&](size_t port) {
          return static_cast<int64_t>(
              hash_of(colours[share.ports.neighbours[port]], share.ports.direction(port)));
        },
        [&](size_t node, const std::vector<int64_t>& sorted) {
          uint64_t chain = hash_of(colours[node]);
          for (const int64_t colour : sorted) chain = mix(chain + static_cast<uint64_t>(colour));
          return static_cast<int64_t>(chain);
        });
  };
  const std::optional<int64_t> iterations = question.parameters.iterations;
  for (int64_t i = 0; i < iterations.value_or(0); ++i) refine();
  int64_t classes = count_classes(share, colours);
  // Counting costs more than refining, so it is done at growing intervals.
  for (int64_t done = 0, before = 0; !iterations && classes != before;
       classes = count_classes(share, colours)) {
    before = classes;
    for (const int64_t until = done + done / 8 + 1; done < until; ++done) refine();
  }
  // Two colourings have the same classes if pairing them up makes no more.
  Array<int64_t> pairs(share.owned);
  for (size_t node = 0; node < share.owned; ++node)
    pairs[node] = static_cast<int64_t>(hash_of(colours[node], answer[node]));
  const int64_t given = count_distinct(share.comm, answer);
  const bool same = count_classes(share, pairs) == classes && given == classes;
  return {
      .valid = same,
      .reason = same ? "" : fmt::format("its {} classes are not the {} of colour refinement", given, classes),
      .figures = {{"classes", given}}};
}

}  // namespace lockstep
