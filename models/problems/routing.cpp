// Tables are right if no neighbour's offers a shortcut, each entry follows from its next hop's, and following
// next hops never leads round in a circle.
#include "models/problems/routing.hpp"

#include <cmath>

#include "models/problems/distances.hpp"
#include "models/problems/limits.hpp"

namespace lockstep {
namespace {

class TableCheck {
 public:
  TableCheck(const Share& share, const Lists<RoutingEntry>& tables)
      : share_(share),
        tables_(tables),
        ghost_tables_(share.halo.ghost_lists(tables)),
        onward_{Ranges::of_counts(share.comm, tables.items.size()), 1,
                Array<int64_t>(tables.items.size(), unproven)},
        first_entry_(share.with_ghosts()) {
    for (size_t node = 0; node < share.owned; ++node)
      first_entry_[node] = onward_.rows.begin() + static_cast<int64_t>(tables.offsets[node]);
    share.halo.refresh(first_entry_);
  }

  Verdict run() {
    if (Verdict verdict = judge_nodes(share_, [&](LocalId node) { return inspect(node); }); !verdict.valid)
      return verdict;
    follow_next_hops();
    return judge_nodes(share_, [&](LocalId node) {
      return std::ranges::all_of(onward_of(node), [](int64_t entry) { return entry == nearer; })
                 ? nullptr
                 : "one of its routes leads into a loop";
    });
  }

 private:
  static constexpr int64_t nearer = -1;
  static constexpr int64_t unproven = -2;

  std::span<const RoutingEntry> table_of(LocalId node) const {
    return node < share_.owned ? tables_[node] : ghost_tables_[node - share_.owned];
  }
  std::span<int64_t> onward_of(LocalId node) {
    return std::span(onward_.values).subspan(tables_.offsets[node], tables_[node].size());
  }

  const char* inspect(LocalId node) {
    const auto table = tables_[node];
    if (std::ranges::adjacent_find(table, std::greater_equal<>(), &RoutingEntry::target) != table.end())
      return "its targets are not in ascending order";
    const auto own = std::ranges::find(table, RoutingEntry{share_.ids[node], share_.ids[node], 0});
    if (own == table.end()) return "it does not list itself at distance 0";
    onward_of(node)[own - table.begin()] = nearer;
    for (size_t port = share_.ports.offsets[node]; port < share_.ports.offsets[node + 1]; ++port) {
      if (!includes(share_.ports.direction(port), Direction::out)) continue;
      if (const char* const objection = compare(node, port)) return objection;
    }
    return std::ranges::contains(onward_of(node), unproven) ? "a next hop has no route of the length claimed"
                                                            : nullptr;
  }

  const char* compare(LocalId node, size_t port) {
    const LocalId neighbour = share_.ports.neighbours[port];
    const auto mine = tables_[node];
    const auto theirs = table_of(neighbour);
    const std::span<int64_t> onward = onward_of(node);
    for (size_t i = 0, j = 0; j < theirs.size(); ++j) {
      while (i < mine.size() && mine[i].target < theirs[j].target) ++i;
      const double offered = share_.ports.weight(port) + theirs[j].distance;
      if (i == mine.size() || mine[i].target != theirs[j].target)
        return std::isinf(offered) ? distance_overflow : "it lacks a target that a neighbour has";
      if (offered < mine[i].distance) return "a neighbour offers a shorter path";
      if (mine[i].next_hop != share_.ids[neighbour] || offered != mine[i].distance) continue;
      onward[i] = theirs[j].distance < offered ? nearer : first_entry_[neighbour] + static_cast<int64_t>(j);
    }
    return nullptr;
  }

  /// By pointer jumping, until every route that does not loop has come nearer.
  void follow_next_hops() {
    for (int64_t jumped = 1; jumped <= onward_.rows.total(); jumped *= 2) {
      Array<int64_t> open;
      std::ranges::copy_if(onward_.values, std::back_inserter(open),
                           [](int64_t entry) { return entry != nearer; });
      if (!share_.comm.any(!open.empty())) return;
      const Array<int64_t> further = onward_.fetch(share_.comm, open);
      auto next = further.begin();
      for (int64_t& entry : onward_.values) entry = entry == nearer ? nearer : *next++;
    }
  }

  const Share& share_;
  const Lists<RoutingEntry>& tables_;
  Lists<RoutingEntry> ghost_tables_;
  Table<int64_t> onward_;  // for each entry: the next hop's entry, unless that is nearer the target
  Array<int64_t> first_entry_;
};

}  // namespace

void RoutingTables::admit(const Question& question) {
  const Share& share = question.share;
  if (has_negative_weight(share)) throw InputError("routing tables need weights of 0 or more");
  const double ghosts_per_node =
      static_cast<double>(share.comm.sum(share.halo.ghosts)) / static_cast<double>(share.facts.nodes + 1);
  constexpr double bytes_per_entry = 100;
  admit_all_pairs(share, "routing tables", most_work,
                  bytes_per_entry + 2 * sizeof(RoutingEntry) * ghosts_per_node);
}

Verdict RoutingTables::check(const Question& question, const Lists<RoutingEntry>& answer) {
  Verdict verdict = TableCheck(question.share, answer).run();
  verdict.figures = {{"entries", question.share.comm.sum<int64_t>(std::ssize(answer.items))}};
  return verdict;
}

}  // namespace lockstep
