// Distances are right if no edge offers a shortcut and every finite one is attained by a path of tight edges.
#include "models/problems/distances.hpp"

#include <cmath>

#include "models/problems/searches.hpp"

namespace lockstep {
namespace {

constexpr double infinite = std::numeric_limits<double>::infinity();

class DistanceCheck {
 public:
  DistanceCheck(const Question& question, std::span<const double> answer, bool weighted)
      : share_(question.share),
        ports_(share_.ports),
        source_(question.options.source),
        weighted_(weighted),
        distance_(share_.halo.with_ghosts(answer)),
        attained_(share_.owned, 0) {}

  Verdict run() {
    // Without negative weights, a chain of ever smaller distances can only end at the source.
    const bool descent_suffices = !weighted_ || !has_negative_weight(share_);
    Verdict verdict = judge_nodes(share_, [&](LocalId node) { return inspect(node, descent_suffices); });
    if (verdict.valid) {
      spread_along_tight_edges();
      verdict = judge_nodes(share_, [&](LocalId node) {
        return distance_[node] < infinite && attained_[node] == 0 ? "no path from the source has this length"
                                                                  : nullptr;
      });
    }
    const std::span<const double> owned(distance_.data(), share_.owned);
    verdict.figures = {{"reached", count_outputs(share_, owned, [](double d) { return d < infinite; })}};
    return verdict;
  }

 private:
  double through(size_t port, LocalId from) const {
    return distance_[from] + (weighted_ ? ports_.weight(port) : 1);
  }
  bool enters(size_t port) const { return includes(ports_.direction(port), Direction::in); }

  bool has_overflowing_path(LocalId node) const {
    for (size_t port = ports_.offsets[node]; port < ports_.offsets[node + 1]; ++port) {
      const LocalId from = ports_.neighbours[port];
      if (enters(port) && std::isfinite(distance_[from]) && std::isinf(through(port, from))) return true;
    }
    return false;
  }

  const char* inspect(LocalId node, bool descent_suffices) {
    if (share_.ids[node] == source_) {
      if (distance_[node] != 0) return "the source's distance is not 0";
      attained_[node] = 1;
    }
    if (std::isnan(distance_[node])) return "its distance is not a number";
    if (weighted_ && std::isinf(distance_[node]) && has_overflowing_path(node)) return distance_overflow;
    for (size_t port = ports_.offsets[node]; port < ports_.offsets[node + 1]; ++port) {
      if (!enters(port)) continue;
      const LocalId from = ports_.neighbours[port];
      if (through(port, from) < distance_[node]) return "a neighbour offers a shorter path";
      if (descent_suffices && through(port, from) == distance_[node] && distance_[from] < distance_[node])
        attained_[node] = 1;
    }
    return nullptr;
  }

  /// Settles the nodes that hang on edges of zero or negative weight, which could otherwise vouch for each
  /// other.
  void spread_along_tight_edges() {
    bool any_open = false;
    for (size_t node = 0; node < share_.owned; ++node)
      any_open |= attained_[node] == 0 && distance_[node] < infinite;
    if (!share_.comm.any(any_open)) return;
    spread_marks(share_, attained_, [&](LocalId node, size_t port) {
      return includes(ports_.direction(port), Direction::out) &&
             through(port, node) == distance_[ports_.neighbours[port]];
    });
  }

  const Share& share_;
  const Ports<LocalId>& ports_;
  GlobalId source_;
  bool weighted_;
  Array<double> distance_;
  Array<uint8_t> attained_;
};

}  // namespace

bool has_negative_weight(const Share& share) {
  // Unlike any_of, counting is vectorized.
  return share.comm.any(std::ranges::count_if(share.ports.weights, [](double weight) { return weight < 0; }) >
                        0);
}

Verdict HopDistances::check(const Question& question, std::span<const Output> answer) {
  Array<double> hops(answer.size());
  std::ranges::transform(answer, hops.begin(),
                         [](int64_t h) { return h == unreachable ? infinite : static_cast<double>(h); });
  Verdict verdict = DistanceCheck(question, hops, false).run();
  verdict.figures.emplace_back("depth", largest_output(question.share, answer));
  return verdict;
}

void ShortestPaths::admit(const Question& question) {
  if (!question.share.facts.directed && has_negative_weight(question.share)) {
    throw InputError("the graph has an undirected edge of negative weight, so shortest paths do not exist");
  }
}

Verdict ShortestPaths::check(const Question& question, std::span<const Output> answer) {
  return DistanceCheck(question, answer, true).run();
}

}  // namespace lockstep
