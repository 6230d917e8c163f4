#include "runtime/routes/root_sampling.hpp"

#include <queue>

#include "partitions/support/random.hpp"

namespace lockstep {
namespace {

/// The choice within one graph, whose nodes count from 0. Coins break ties and give the first root.
class Choice {
 public:
  Choice(Lists<uint32_t> neighbours, Lists<uint32_t> subgraphs, Array<uint64_t> coins, size_t cover)
      : neighbours_(std::move(neighbours)),
        subgraphs_(std::move(subgraphs)),
        coins_(std::move(coins)),
        cover_(cover),
        chosen_(coins_.size(), 0),
        covered_(coins_.size(), 0),
        lacking_(coins_.size()) {}

  Array<uint8_t> by(RootSampler::Rule rule) && {
    if (rule == RootSampler::Rule::random)
      choose_greedily([](uint32_t /*node*/) { return 1; }, [](uint32_t /*root*/) {});
    if (rule == RootSampler::Rule::farthest) choose_farthest();
    if (rule == RootSampler::Rule::set_cover) choose_covering();
    return std::move(chosen_);
  }

 private:
  /// A node is in as many subgraphs as its own has members.
  size_t needed(uint32_t node) const { return std::min(cover_, subgraphs_[node].size()); }

  void choose(uint32_t root) {
    chosen_[root] = 1;
    for (const uint32_t member : subgraphs_[root]) lacking_ -= ++covered_[member] == needed(member) ? 1 : 0;
  }

  /// Chooses the best node while any scores above 0. Scores only fall, so a node's is found again
  /// only when it comes up.
  template <class Score, class Chosen>
  void choose_greedily(const Score& score_of, const Chosen& after_choosing) {
    std::priority_queue<std::tuple<size_t, uint64_t, uint32_t>> candidates;
    for (uint32_t node = 0; node < coins_.size(); ++node) {
      if (chosen_[node] == 0) candidates.emplace(score_of(node), coins_[node], node);
    }
    while (lacking_ > 0 && !candidates.empty() && std::get<0>(candidates.top()) > 0) {
      const auto [earlier, coin, node] = candidates.top();
      candidates.pop();
      if (const size_t score = score_of(node); score < earlier) {
        candidates.emplace(score, coin, node);
      } else {
        choose(node);
        after_choosing(node);
      }
    }
  }

  void choose_farthest() {
    Array<size_t> distances(coins_.size(), coins_.size());
    Array<uint32_t> reached;
    const auto come_nearer = [&](uint32_t root) {
      distances[root] = 0;
      reached.assign(1, root);
      for (size_t next = 0; next < reached.size(); ++next) {
        const size_t distance = distances[reached[next]] + 1;
        for (const uint32_t neighbour : neighbours_[reached[next]]) {
          if (distances[neighbour] <= distance) continue;
          distances[neighbour] = distance;
          reached.push_back(neighbour);
        }
      }
    };
    choose_greedily([&](uint32_t node) { return distances[node]; }, come_nearer);
  }

  void choose_covering() {
    choose(static_cast<uint32_t>(std::ranges::max_element(coins_) - coins_.begin()));
    for (size_t least = 0; lacking_ > 0; ++least) {
      const auto is_least_covered = [&](uint32_t node) {
        return covered_[node] <= least && covered_[node] < needed(node);
      };
      choose_greedily(
          [&](uint32_t root) { return std::ranges::count_if(subgraphs_[root], is_least_covered); },
          [](uint32_t /*root*/) {});
    }
  }

  Lists<uint32_t> neighbours_;
  Lists<uint32_t> subgraphs_;
  Array<uint64_t> coins_;
  size_t cover_;
  Array<uint8_t> chosen_;
  Array<size_t> covered_;
  size_t lacking_;  // how many nodes are not covered often enough
};

/// The members' lists, with each id replaced by its place among the members' `ids`.
Lists<uint32_t> renumbered(const Lists<int64_t>& lists, std::span<const uint32_t> members,
                           const Array<int64_t>& ids) {
  Lists<uint32_t> places;
  for (const uint32_t member : members) {
    for (const int64_t id : lists[member]) {
      const auto found = std::ranges::lower_bound(ids, id);
      if (found != ids.end() && *found == id)
        places.items.push_back(static_cast<uint32_t>(found - ids.begin()));
    }
    places.close_list();
  }
  return places;
}

}  // namespace

Array<uint8_t> choose_roots(const Share& share, const Flooding& all, const Route& to_graphs,
                            RootSampler sampler, uint64_t key) {
  const Lists<int64_t> neighbours = lists_with_ghosts(to_graphs.halo, neighbour_ids(share));
  Lists<int64_t> subgraphs;
  for (size_t node = 0; node < share.owned; ++node) subgraphs.push_back(all.tags.of_node[node]);
  subgraphs = lists_with_ghosts(to_graphs.halo, std::move(subgraphs));
  const Array<GlobalId> reported_ids = to_graphs.halo.with_ghosts(share.owned_ids());

  Array<uint8_t> chosen;
  for (size_t graph = 0; graph < to_graphs.targets(); ++graph) {
    const auto members = to_graphs.sources[graph];
    Array<int64_t> ids;
    Array<uint64_t> coins;
    for (const uint32_t member : members)
      coins.push_back(Coins(key, ids.emplace_back(reported_ids[member]))());
    append(chosen, Choice(renumbered(neighbours, members, ids), renumbered(subgraphs, members, ids),
                          std::move(coins), sampler.cover)
                       .by(sampler.rule));
  }
  return at_sources(to_graphs, chosen);
}

}  // namespace lockstep
