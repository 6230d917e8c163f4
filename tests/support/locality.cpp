#include "support/locality.hpp"

#include "support/program_suite.hpp"

namespace lockstep::test {
namespace {

// The input is a line of positions with shuffled ids. Position p has the id 3 k. The ids 3 k + 1 and 3 k + 2
// form a separate edge, so a change can give p another id or another neighbour without reordering any other
// node's ports.
constexpr int64_t position_count = 241;
constexpr int64_t change_spacing = 20;
constexpr int64_t max_tested_round = 4;

enum class ChangeKind { none, id, degree, input, source, crash };

struct Change {
  ChangeKind kind = ChangeKind::none;
  int64_t round = 0;  // the first in which the changed nodes can behave differently
};

/// One change is made at many positions at once, so that randomised programs react to some of them.
int64_t get_offset_to_change(int64_t position, ChangeKind kind) {
  if (kind == ChangeKind::source) return position;
  return std::min(position % change_spacing, change_spacing - position % change_spacing);
}

class LineInput {
 public:
  /// Each position is linked to the next `reach` positions, so `reach` 2 has triangles.
  LineInput(int64_t reach, Change change) : change_(change) {
    std::vector<int64_t> endpoints;
    for (int64_t position = 0; position < position_count; ++position) {
      const int64_t base_id = get_id(position) / 3 * 3;
      const int64_t spare_id = get_id(position) == base_id ? base_id + 1 : base_id;
      append(endpoints, std::array{spare_id, base_id + 2});
      if (is_changed(position, ChangeKind::degree)) append(endpoints, std::array{base_id, spare_id});
      for (int64_t next = position + 1; next <= position + reach && next < position_count; ++next)
        append(endpoints, std::array{get_id(position), get_id(next)});
    }
    Graph graph = graph_of(world(), 3 * position_count, endpoints);
    share_ = partition_and_distribute(graph, {"hash"});
  }

  /// Collective: the hash of each position's state after `round`.
  std::vector<uint64_t> hash_states_after(int64_t round, StateHasher hash_states) const {
    std::vector<int64_t> position_by_id(3 * position_count, -1);
    RunOptions options{.max_rounds = round, .source = global_id(2)};  // a spare node
    for (int64_t position = 0; position < position_count; ++position) {
      const GlobalId id = global_id(get_id(position));
      position_by_id[id] = position;
      if (is_changed(position, ChangeKind::source)) options.source = id;
      if (is_changed(position, ChangeKind::crash))
        options.faults.events.push_back({change_.round, Faults::Kind::crash, id});
    }
    std::vector<double> inputs;
    for (const GlobalId id : share_.owned_ids())
      inputs.push_back(position_by_id[id] >= 0 && is_changed(position_by_id[id], ChangeKind::input) ? 1 : 0);
    options.inputs = inputs;

    const Array<uint64_t> owned = hash_states({share_, {.iterations = round, .hops = round}, options});
    std::vector<uint64_t> hashes(position_count, 0);
    for (size_t node = 0; node < share_.owned; ++node) {
      if (const int64_t position = position_by_id[share_.ids[node]]; position >= 0)
        hashes[position] = owned[node];
    }
    world().reduce(Reduction::sum, hashes);
    return hashes;
  }

 private:
  bool is_changed(int64_t position, ChangeKind kind) const {
    return change_.kind == kind && get_offset_to_change(position, kind) == 0;
  }
  int64_t get_id(int64_t position) const {
    return 3 * static_cast<int64_t>(shuffled_(position)) + (is_changed(position, ChangeKind::id) ? 1 : 0);
  }

  Change change_;
  Permutation shuffled_{1, position_count};
  Share share_;
};

}  // namespace

void expect_locality(const Declaration& needs, StateHasher hash_states) {
  std::vector<Change> changes{
      {ChangeKind::id}, {ChangeKind::crash, 0}, {ChangeKind::crash, 1}, {ChangeKind::crash, 2}};
  if (!needs.knows.max_degree) changes.push_back({ChangeKind::degree});
  if (needs.knows.input) changes.push_back({ChangeKind::input});
  if (needs.knows.source) changes.push_back({ChangeKind::source});

  bool reaches_limit = false;
  for (const int64_t reach : {1, 2}) {
    if (reach > 1 && !admits_graph(needs, "line with triangles", false)) continue;
    const LineInput original(reach, {});
    std::vector<std::vector<uint64_t>> expected;
    for (int64_t round = 0; round <= max_tested_round; ++round)
      expected.push_back(original.hash_states_after(round, hash_states));
    for (const Change& change : changes) {
      const LineInput changed(reach, change);
      for (int64_t round = change.round; round <= max_tested_round; ++round) {
        const std::vector<uint64_t> actual = changed.hash_states_after(round, hash_states);
        int64_t max_hops = -1;
        for (int64_t position = 0; position < position_count; ++position) {
          if (actual[position] != expected[round][position])
            max_hops = std::max(max_hops, (get_offset_to_change(position, change.kind) + reach - 1) / reach);
        }
        const int64_t elapsed_rounds = round - change.round;
        EXPECT_LE(max_hops, elapsed_rounds) << fmt::format(
            "change kind {} in round {}, reach {}", std::to_underlying(change.kind), change.round, reach);
        reaches_limit |= elapsed_rounds > 0 && max_hops == elapsed_rounds;
      }
    }
  }
  EXPECT_TRUE(reaches_limit) << "no change altered a state r hops away after r rounds";
}

}  // namespace lockstep::test
