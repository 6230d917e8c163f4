#include "models/problems/searches.hpp"

#include "models/problems/outputs.hpp"

namespace lockstep {
namespace {

template <size_t words>
class Search {
 public:
  using Bits = std::array<uint64_t, words>;

  explicit Search(const Share& share)
      : share_(share), seen_(share.with_ghosts(), Bits{}), fresh_(share.with_ghosts(), Bits{}) {}

  void offer(LocalId node, const Bits& bits) {
    uint64_t any_new = 0;
    for (size_t i = 0; i < words; ++i) any_new |= bits[i] & ~seen_[node][i];
    if (any_new == 0) return;
    if (is_empty(seen_[node])) touched_.push_back(node);
    if (is_empty(fresh_[node])) (node < share_.owned ? next_ : next_ghosts_).push_back(node);
    for (size_t i = 0; i < words; ++i) {
      fresh_[node][i] |= bits[i] & ~seen_[node][i];
      seen_[node][i] |= bits[i];
    }
  }

  /// Collective: goes on from what was offered, and then forgets it.
  template <class Crosses, class Reached>
  void run(int64_t last_level, const Crosses& crosses, const Reached& reached) {
    const Ports<LocalId>& ports = share_.ports;
    for (int64_t level = 0; share_.comm.any(!next_.empty()); ++level) {
      for (const auto& [node, bits] : take(next_)) {
        reached(node, bits, level);
        for (size_t port = ports.offsets[node]; level < last_level && port < ports.offsets[node + 1];
             ++port) {
          if (crosses(node, port)) offer(ports.neighbours[port], bits);
        }
      }
      for (const auto& [node, bits] : send_to_owners(share_, take(next_ghosts_))) offer(node, bits);
    }
    for (const LocalId node : touched_) seen_[node] = {};
    touched_.clear();
  }

 private:
  static bool is_empty(const Bits& bits) {
    uint64_t any = 0;
    for (const uint64_t word : bits) any |= word;
    return any == 0;
  }

  const Array<Addressed<Bits>>& take(Array<LocalId>& nodes) {
    taken_.clear();
    for (const LocalId node : nodes) taken_.push_back({node, std::exchange(fresh_[node], {})});
    nodes.clear();
    return taken_;
  }

  const Share& share_;
  Array<Bits> seen_;
  Array<Bits> fresh_;
  Array<LocalId> touched_;
  Array<LocalId> next_;
  Array<LocalId> next_ghosts_;
  Array<Addressed<Bits>> taken_;
};

Array<int64_t> hops_within(const Share& share, std::span<const LocalId> sources, int64_t radius,
                           int64_t beyond) {
  Array<int64_t> hops(share.owned, beyond);
  Search<1> search(share);
  for (const LocalId source : sources) search.offer(source, {1});
  search.run(
      radius,
      [&](LocalId /*node*/, size_t port) { return includes(share.ports.direction(port), Direction::out); },
      [&](LocalId node, auto /*bits*/, int64_t level) { hops[node] = level; });
  return hops;
}

}  // namespace

void spread_marks(const Share& share, Array<uint8_t>& marked,
                  const std::function<bool(LocalId, size_t)>& crosses) {
  Search<1> search(share);
  for (LocalId node{}; node < share.owned; ++node) search.offer(node, {marked[node] != 0 ? 1U : 0U});
  search.run(share.facts.nodes, crosses,
             [&](LocalId node, auto /*bits*/, int64_t /*level*/) { marked[node] = 1; });
}

Array<int64_t> hops_from(const Share& share, GlobalId source) {
  const auto ids = share.owned_ids();
  const LocalId place = local_id(std::ranges::find(ids, source) - ids.begin());
  return hops_within(share, std::span(&place, place < share.owned ? 1 : 0), share.facts.nodes, unreachable);
}

Array<int64_t> hops_along_arcs(const Share& share, std::span<const LocalId> sources, int64_t radius) {
  return hops_within(share, sources, radius, radius + 1);
}

void SearchFromAll::run(const Share& share) const {
  const auto batches = static_cast<size_t>((share.facts.nodes + searches_at_once - 1) / searches_at_once);
  const Lists<LocalId> sources = group_items<LocalId>(batches, [&](auto emit) {
    for (LocalId node{}; node < share.owned; ++node) emit(share.ids[node] / searches_at_once, node);
  });
  Search<Searches().size()> search(share);
  for (size_t batch = 0; batch < batches; ++batch) {
    const int64_t first = static_cast<int64_t>(batch) * searches_at_once;
    if (begin_batch && !begin_batch(first, sources[batch])) return;
    for (const LocalId source : sources[batch]) {
      const int64_t bit = share.ids[source] - first;
      Searches own{};
      own[bit / 64] = uint64_t{1} << bit % 64;
      search.offer(source, own);
    }
    search.run(last_level, [](LocalId /*node*/, size_t /*port*/) { return true; }, reached);
  }
}

}  // namespace lockstep
