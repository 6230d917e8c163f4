#include "models/structure/curvature.hpp"

#include <numeric>

#include "runtime/rounds/run_rounds.hpp"

namespace lockstep {
namespace {

/// The nodes exchange ids, and then their lists of neighbours.
struct BalancedForman {
  static constexpr Declaration declaration{
      .name = "curvature", .network = Network::local, .knows = {.id = true}, .undirected_only = true};
  using Message = Neighbours;
  struct State {};
  struct PortState {
    GlobalId neighbour = no_node;
    double curvature = NAN;  // where the other end answers for the edge
  };

  static void measure(Meter& meter, Message ids) {
    for (const GlobalId id : ids) meter.id(id);
  }

  void round(auto& self) const {
    if (self.round() == 0) return self.broadcast(std::array{self.id()});
    std::vector<GlobalId> own(self.degree());
    std::vector<Neighbours> heard(self.degree());
    for (const auto [port, message] : self.inbox()) {
      if (self.round() == 1) self.port_state(port).neighbour = message.front();
      own[port] = self.port_state(port).neighbour;
      heard[port] = message;
    }
    if (self.round() == 1) return self.broadcast(own);
    const auto list_of = [&](GlobalId node) -> Neighbours {
      return node == self.id() ? own : heard[std::ranges::lower_bound(own, node) - own.begin()];
    };
    for_own_edges(self.id(), list_of,
                  [&](size_t port, double value) { self.port_state(port).curvature = value; });
    self.halt();
  }
};

}  // namespace

double EdgeShape::curvature() const {
  const auto larger = static_cast<double>(std::max(degrees[0], degrees[1]));
  const auto smaller = static_cast<double>(std::min(degrees[0], degrees[1]));
  if (smaller == 1) return 0;
  // 2/a + 2/b - 2 + 2t/a + t/b + q/(g a) as one quotient of whole numbers, so that equal curvatures tie.
  const auto t = static_cast<double>(triangles);
  const auto g = static_cast<double>(std::max<int64_t>(busiest, 1));
  const double without_cycles = (2 + 2 * t) * smaller + (2 + t) * larger - 2 * larger * smaller;
  return (without_cycles * g + static_cast<double>(corners) * smaller) / (larger * smaller * g);
}

void Surroundings::centre_on(GlobalId node, ListOf list_of) {
  const Neighbours own = list_of(node);
  neighbours_.clear();
  size_t paths = 0;
  for (const GlobalId neighbour : own)
    paths += neighbours_.emplace_back(Neighbour{std::ssize(list_of(neighbour))}).degree;
  // What one neighbour alone reaches is on no cycle. So the longest list, perhaps a hub's, adds no number.
  const size_t longest = std::ranges::max_element(neighbours_, {}, &Neighbour::degree) - neighbours_.begin();
  // A sparse table is quick to search, and one that is too large slow to clear.
  constexpr size_t most_buckets = 1 << 14;
  const size_t buckets = std::min(most_buckets, 4 * (own.size() + paths - neighbours_[longest].degree));
  if (numbers_.bucket_count() < buckets || numbers_.bucket_count() > 4 * buckets)
    numbers_ = IntegerMap<uint32_t>(buckets);
  numbers_.clear();
  for (const GlobalId neighbour : own) numbers_.emplace(neighbour, numbers_.size());

  reached_.clear();
  for (size_t port = 0; port < own.size(); ++port) {
    if (port == longest) continue;
    neighbours_[port].begin = reached_.size();
    for (const GlobalId beyond : list_of(own[port])) {
      if (beyond != node) reached_.push_back(numbers_.try_emplace(beyond, numbers_.size()).first->second);
    }
    neighbours_[port].end = reached_.size();
  }
  neighbours_[longest].begin = reached_.size();
  reach_known(list_of(own[longest]));
  neighbours_[longest].end = reached_.size();
  sort_ways();
  cycles_.resize(numbers_.size());
}

/// Adds those of the listed nodes that have a number, at the cost of the fewer.
void Surroundings::reach_known(Neighbours list) {
  constexpr size_t lopsided = 16;
  if (list.size() > lopsided * numbers_.size()) {
    for (const auto& [node, number] : numbers_) {
      if (contains(list, global_id(node))) reached_.push_back(number);
    }
    return;
  }
  for (const GlobalId node : list) {
    if (const auto found = numbers_.find(node); found != numbers_.end()) reached_.push_back(found->second);
  }
}

/// As `group_items` would, but into the old buffers.
void Surroundings::sort_ways() {
  ways_.offsets.assign(numbers_.size() + 1, 0);
  for (const uint32_t number : reached_) ++ways_.offsets[number];
  std::partial_sum(ways_.offsets.begin(), ways_.offsets.end(), ways_.offsets.begin());
  ways_.items.resize(reached_.size());
  for (uint32_t port = 0; port < neighbours_.size(); ++port) {
    for (const uint32_t number : reached_by(port)) ways_.items[--ways_.offsets[number]] = port;
  }
}

EdgeShape Surroundings::shape(size_t port, GlobalId ignored) {
  const size_t degree = neighbours_.size();
  EdgeShape shape{{std::ssize(neighbours_), neighbours_[port].degree}};
  const auto found = numbers_.find(ignored);
  const size_t left_out = found == numbers_.end() ? numbers_.size() : found->second;
  is_corner_.assign(degree, 1);
  is_corner_[port] = 0;
  if (left_out < degree) is_corner_[left_out] = 0;
  for (const uint32_t number : reached_by(port)) {
    if (number >= degree) continue;
    is_corner_[number] = 0;
    ++shape.triangles;
  }
  const auto note = [&](uint32_t cycles) {
    shape.corners += cycles > 0 ? 1 : 0;
    shape.busiest = std::max<int64_t>(shape.busiest, cycles);
  };
  std::fill_n(cycles_.begin(), degree, 0);
  for (const uint32_t number : reached_by(port)) {
    if (number < degree || number == left_out) continue;
    uint32_t cycles = 0;
    for (const uint32_t way : ways_[number]) {
      cycles += is_corner_[way];
      ++cycles_[way];
    }
    note(cycles_[number] = cycles);
  }
  for (size_t way = 0; way < degree; ++way) note(cycles_[way] *= is_corner_[way]);
  return shape;
}

int64_t Surroundings::cycles_through(GlobalId corner) const {
  const auto found = numbers_.find(corner);
  return found == numbers_.end() ? 0 : cycles_[found->second];
}

void for_own_edges(GlobalId node, ListOf list_of, Callback<void, size_t, double> visit) {
  const Neighbours own = list_of(node);
  thread_local Surroundings around;
  bool centred = false;
  for (size_t port = 0; port < own.size(); ++port) {
    if (std::pair(list_of(own[port]).size(), own[port]) < std::pair(own.size(), node)) continue;
    if (!std::exchange(centred, true)) around.centre_on(node, list_of);
    visit(port, around.shape(port).curvature());
  }
}

Curvatures balanced_forman_curvatures(const Share& share) {
  const auto run = run_rounds(Wiring::for_broadcasts(share), BalancedForman{}, {});
  Curvatures result{.ledger = run.ledger};
  for (size_t node = 0; node < share.owned; ++node) {
    for (size_t port = share.ports.offsets[node]; port < share.ports.offsets[node + 1]; ++port) {
      const auto& [neighbour, curvature] = run.port_states[port];
      if (!std::isnan(curvature)) result.edges.push_back({curvature, share.ids[node], neighbour});
    }
  }
  return result;
}

bool curvatures_are_affordable(const Share& share) {
  constexpr int64_t most_work = 10'000'000'000;  // a bound on the paths that are followed
  Array<int64_t> degrees(share.with_ghosts());
  for (size_t node = 0; node < share.owned; ++node) degrees[node] = std::ssize(share.ports.of(node));
  share.halo.refresh(degrees);
  int64_t work = 0;
  for (size_t node = 0; node < share.owned && work <= most_work; ++node) {
    int64_t around = 0;
    for (const LocalId other : share.ports.of(node)) around += degrees[other];
    for (const LocalId other : share.ports.of(node)) {
      if (degrees[other] >= degrees[node])
        work += std::min(degrees[node] * degrees[other], around - degrees[other]);
    }
  }
  return share.comm.sum(work) <= most_work;
}

}  // namespace lockstep
