#include "models/problems/edge_sets.hpp"

#include <cmath>

#include "models/problems/groups.hpp"
#include "partitions/support/threads.hpp"

namespace lockstep {
namespace {

/// The neighbours across each node's chosen edges, ascending.
Lists<GlobalId> chosen_neighbours(const Lists<PortOutput>& answer) {
  Lists<GlobalId> chosen;
  for (size_t node = 0; node < answer.size(); ++node) {
    for (const PortOutput& port : answer[node]) {
      if (port.value == 1) chosen.items.push_back(port.neighbour);
    }
    chosen.close_list();
  }
  return chosen;
}

/// Collective: whether the answer is a set of edges at all.
Verdict check_agreement(const Share& share, const Lists<PortOutput>& answer, const Lists<GlobalId>& chosen) {
  const Lists<GlobalId> of_ghosts = share.halo.ghost_lists(chosen);
  return judge_nodes(share, [&](LocalId node) -> const char* {
    for (size_t port = share.ports.offsets[node]; port < share.ports.offsets[node + 1]; ++port) {
      if (answer.items[port].value == 0) continue;
      if (answer.items[port].value != 1) return "its output for an edge is neither 0 nor 1";
      const LocalId other = share.ports.neighbours[port];
      if (!std::ranges::binary_search(other < share.owned ? chosen[other] : of_ghosts[other - share.owned],
                                      share.ids[node]))
        return "it has chosen an edge that the other end has not";
    }
    return nullptr;
  });
}

int64_t count_edges(const Share& share, const Lists<GlobalId>& chosen) {
  return share.comm.sum<int64_t>(std::ssize(chosen.items)) / 2;
}

/// Collective. It is added up in two words of fixed point, so that the order does not matter.
double total_weight(const Share& share, const Lists<PortOutput>& answer) {
  Array<double> weights;
  double largest = 0;
  for (size_t port = 0; port < answer.items.size(); ++port) {
    if (answer.items[port].value != 1) continue;
    weights.push_back(share.ports.weight(port));
    largest = std::max(largest, std::abs(weights.back()));
  }
  int exponent = 0;
  std::frexp(share.comm.max(largest), &exponent);
  const int room = 62 - static_cast<int>(std::bit_width(share.comm.sum(weights.size())));
  std::array<int64_t, 2> sum{};
  for (const double weight : weights) {
    double whole = 0;
    sum[1] += static_cast<int64_t>(std::ldexp(std::modf(std::ldexp(weight, room - exponent), &whole), room));
    sum[0] += static_cast<int64_t>(whole);
  }
  share.comm.reduce(Reduction::sum, sum);
  const double both_ends = static_cast<double>(sum[0]) + std::ldexp(static_cast<double>(sum[1]), -room);
  return std::ldexp(both_ends, exponent - room - 1);
}

/// A chosen edge that leaves a part of the forest.
struct Exit {
  double weight = HUGE_VAL;
  GlobalId node = no_node;
  size_t port = 0;

  auto order() const { return std::tuple(node == no_node, weight, node); }
};

/// Contracts the chosen forest, each part along its lightest chosen exit. The forest is minimal exactly if no
/// part ever has a lighter exit that was not chosen (King 1997).
class ForestCheck {
 public:
  ForestCheck(const Share& share, const Lists<PortOutput>& answer)
      : share_(share), answer_(answer), contracted_(answer.items.size(), 0), parts_(share.ids) {}

  Verdict run() {
    while (true) {
      const Array<Exit> exits = lightest_exits();
      if (Verdict verdict = judge_nodes(share_, [&](LocalId node) { return inspect(node, exits[node]); });
          !verdict.valid)
        return verdict;
      if (!contract(exits)) return check_for_cycles();
    }
  }

 private:
  std::span<const GlobalId> own_parts() const { return std::span(parts_).first(share_.owned); }

  /// Also notes each node's lightest exit that was not chosen.
  Array<Exit> lightest_exits() {
    const Ports<LocalId>& ports = share_.ports;
    Array<Exit> own(share_.owned);
    unchosen_.assign(share_.owned, std::nullopt);
    parallel_for(share_.owned, [&](size_t node) {
      for (size_t port = ports.offsets[node]; port < ports.offsets[node + 1]; ++port) {
        if (parts_[ports.neighbours[port]] == parts_[node]) continue;
        const double weight = ports.weight(port);
        if (answer_.items[port].value == 0) {
          unchosen_[node] = std::min(weight, unchosen_[node].value_or(weight));
        } else if (own[node].node == no_node || weight < own[node].weight) {
          own[node] = {weight, share_.ids[node], port};
        }
      }
    });
    return over_groups(
        share_, own_parts(), Exit{}, [&](size_t node) { return own[node]; },
        [](const Exit& a, const Exit& b) { return b.order() < a.order() ? b : a; });
  }

  const char* inspect(LocalId node, const Exit& exit) const {
    if (!unchosen_[node]) return nullptr;
    if (exit.node == no_node) return "the chosen edges do not connect it to a neighbour";
    return *unchosen_[node] < exit.weight
               ? "it has an edge that is lighter than one chosen across the same cut"
               : nullptr;
  }

  bool contract(const Array<Exit>& exits) {
    bool any = false;
    for (size_t node = 0; node < share_.owned; ++node) {
      if (exits[node].node != share_.ids[node]) continue;
      contracted_[exits[node].port] = 1;
      any = true;
    }
    if (!share_.comm.any(any)) return false;
    parts_ = share_.halo.with_ghosts<GlobalId>(components_of(share_, &contracted_));
    return true;
  }

  /// A tree has two chosen ports for each node but one.
  Verdict check_for_cycles() const {
    const Array<int64_t> excess = sum_over_groups(share_, own_parts(), [&](size_t node) {
      return std::ranges::count(answer_[node], 1, &PortOutput::value) - 2;
    });
    return judge_nodes(share_, [&](LocalId node) {
      return excess[node] > -2 ? "the chosen edges of its component contain a cycle" : nullptr;
    });
  }

  const Share& share_;
  const Lists<PortOutput>& answer_;
  Array<uint8_t> contracted_;
  Array<GlobalId> parts_;  // of owned nodes and ghosts
  Array<std::optional<double>> unchosen_;
};

}  // namespace

Verdict MaximalMatching::check(const Question& question, const Lists<PortOutput>& answer) {
  const Share& share = question.share;
  const Lists<GlobalId> chosen = chosen_neighbours(answer);
  Verdict verdict = check_agreement(share, answer, chosen);
  if (verdict.valid) {
    Array<uint8_t> matched(share.with_ghosts());
    for (size_t node = 0; node < share.owned; ++node) matched[node] = chosen[node].empty() ? 0 : 1;
    share.halo.refresh(matched);
    const auto is_free = [&](LocalId node) { return matched[node] == 0; };
    verdict = judge_nodes(share, [&](LocalId node) -> const char* {
      if (chosen[node].size() > 1) return "it is matched more than once";
      return is_free(node) && std::ranges::any_of(share.ports.of(node), is_free)
                 ? "it is free, and so is a neighbour"
                 : nullptr;
    });
  }
  verdict.figures = {{"matched_edges", count_edges(share, chosen)}};
  return verdict;
}

Verdict MinimumSpanningForest::check(const Question& question, const Lists<PortOutput>& answer) {
  const Share& share = question.share;
  const Lists<GlobalId> chosen = chosen_neighbours(answer);
  Verdict verdict = check_agreement(share, answer, chosen);
  if (verdict.valid) verdict = ForestCheck(share, answer).run();
  verdict.figures = {{"forest_edges", count_edges(share, chosen)}, {"weight", total_weight(share, answer)}};
  return verdict;
}

}  // namespace lockstep
