#include "partitions/partitioners/multilevel.hpp"

namespace lockstep {
namespace {

class Refinement {
 public:
  Refinement(const Level& level, int parts, const Array<int>& part_of)
      : level_(level),
        share_(level.share),
        part_of_(share_.halo.with_ghosts<int>(part_of)),
        unsettled_(part_of_.size(), 1),
        room_(parts),
        tally_(parts),
        limit_(part_limit(level.total_weight(), parts)) {}

  Array<int> run() && {
    constexpr int most_sweeps = 6;
    int64_t first_gain = 0;
    for (int i = 0; i < most_sweeps; ++i) {
      const int64_t gain = share_.comm.sum(sweep(i));
      if (i == 0) first_gain = gain;
      if (i > 0 && 20 * gain <= first_gain) break;
    }
    part_of_.resize(share_.owned);
    return std::move(part_of_);
  }

 private:
  /// Every rank may fill an equal share of the room left in each part.
  void share_out_room() {
    std::ranges::fill(room_, 0);
    for (size_t node = 0; node < share_.owned; ++node) room_[part_of_[node]] += level_.node_weights[node];
    share_.comm.reduce(Reduction::sum, room_);
    for (int64_t& room : room_) room = (limit_ - room) / share_.comm.size();
  }

  /// Returns by how much the cut fell.
  int64_t sweep(int number) {
    share_out_room();
    int64_t gain = 0;
    // On many ranks most neighbours may be ghosts, and if all moved at once they would only swap parts.
    const size_t turns = share_.comm.size() > 2 ? 4 : 1;
    for (size_t turn = 1, node = 0; turn <= turns; ++turn) {
      for (; node < share_.owned * turn / turns; ++node) {
        const bool overfull = room_[part_of_[node]] < 0;
        if (unsettled_[node] != 0 || overfull) gain += improve(node, number, overfull);
      }
      share_.halo.refresh(part_of_);
    }
    for (const uint32_t node : share_.halo.exported) unsettled_[node] = 1;
    return gain;
  }

  int64_t improve(size_t node, int sweep_number, bool overfull) {
    const auto own = static_cast<uint32_t>(part_of_[node]);
    const auto neighbours = share_.ports.of(node);
    const auto in_own = [&](LocalId other) { return part_of_[other] == part_of_[node]; };
    unsettled_[node] = 0;
    const int64_t weight = level_.node_weights[node];
    // Nodes without neighbours elsewhere leave an overfull part only after those on its border had their
    // turn.
    if (!(overfull && (sweep_number > 0 || neighbours.empty())) && std::ranges::all_of(neighbours, in_own))
      return 0;
    tally_.add_edges(level_, node, part_of_);
    const int64_t staying = tally_[own];
    uint32_t best = own;
    int64_t best_sum = overfull ? -1 : staying;
    const auto consider = [&](uint32_t part, int64_t sum) {
      if (part == own || sum < best_sum) return;
      if (room_[part] < weight) {
        unsettled_[node] = 1;
      } else if (sum > best_sum || room_[part] - weight > room_[best]) {
        best = part;
        best_sum = sum;
      }
    };
    tally_.drain(consider);
    if (overfull && best == own)
      consider(static_cast<uint32_t>(std::ranges::max_element(room_) - room_.begin()), 0);
    if (best == own) return 0;
    room_[own] += weight;
    room_[best] -= weight;
    part_of_[node] = static_cast<int>(best);
    for (const LocalId neighbour : neighbours) unsettled_[neighbour] = 1;
    return std::max<int64_t>(0, best_sum - staying);
  }

  const Level& level_;
  const Share& share_;
  Array<int> part_of_;  // of owned nodes and ghosts
  Array<uint8_t> unsettled_;
  std::vector<int64_t> room_;
  Tally tally_;
  int64_t limit_;
};

}  // namespace

void refine(const Level& level, int parts, Array<int>& part_of) {
  part_of = Refinement(level, parts, part_of).run();
}

}  // namespace lockstep
