#include "experiments/sampling/sample_cutter.hpp"

namespace lockstep {
namespace {

constexpr uint32_t outside = std::numeric_limits<uint32_t>::max();

}  // namespace

Share share_that_hears(const Communicator& comm, const GraphFacts& facts, const Array<GlobalId>& ids,
                       const Lists<RemoteRow>& heard) {
  Route route = route_from(comm, heard, ids.size());
  Share share{
      .comm = comm, .facts = facts, .owned = ids.size(), .ids = route.halo.with_ghosts<GlobalId>(ids)};
  share.ports.offsets = std::move(route.sources.offsets);
  share.ports.neighbours.resize(route.links());
  std::ranges::transform(route.sources.items, share.ports.neighbours.begin(),
                         [](uint32_t row) { return local_id(row); });
  share.halo = std::move(route.halo);
  return share;
}

SampleCutter::SampleCutter(const Share& whole) : whole_(whole), place_(whole.owned, outside) {
  Array<RemoteRow> homes(whole.with_ghosts());
  for (LocalId node{}; node < whole.owned; ++node) {
    homes[node] = home(node);
    if (!whole.facts.directed) continue;
    for (size_t port = whole.ports.offsets[node]; port < whole.ports.offsets[node + 1]; ++port) {
      if (includes(whole.ports.direction(port), Direction::in)) in_ports_.items.push_back(port);
    }
    in_ports_.close_list();
  }
  whole.halo.refresh(homes);
  append(ghost_homes_, std::span(homes).subspan(whole.owned));
}

void SampleCutter::add(LocalId node) {
  if (place_[node] != outside) return;
  place_[node] = static_cast<uint32_t>(nodes_.size());
  nodes_.push_back(node);
}

void SampleCutter::add_far_ends(std::span<const size_t> ports) {
  Array<RemoteRow> ends(ports.size());
  std::ranges::transform(ports, ends.begin(),
                         [this](size_t port) { return home(whole_.ports.neighbours[port]); });
  Shuffle shuffle(whole_.comm, ends.size(), [&](size_t i) { return ends[i].rank; });
  for (const uint32_t node : shuffle.send([&](size_t i) { return ends[i].row; })) add(local_id(node));
}

SampleCutter::Cut SampleCutter::cut(const Lists<size_t>& offered) {
  // In a pass of their own, so that the cache misses overlap.
  Array<LocalId> ends(offered.items.size());
  std::ranges::transform(offered.items, ends.begin(),
                         [this](size_t port) { return whole_.ports.neighbours[port]; });
  Array<RemoteRow> elsewhere;
  for (const LocalId end : ends) {
    if (end >= whole_.owned) elsewhere.push_back(home(end));
  }
  Shuffle shuffle(whole_.comm, elsewhere.size(), [&](size_t i) { return elsewhere[i].rank; });
  const Array<uint32_t> asked = shuffle.send([&](size_t i) { return elsewhere[i].row; });
  const Array<uint32_t> answers = shuffle.reply([&](size_t i) { return place_[asked[i]]; });
  Array<uint32_t> rows(ends.size());
  for (size_t i = 0, next = 0; i < ends.size(); ++i)
    rows[i] = ends[i] < whole_.owned ? place_[ends[i]] : answers[next++];

  Cut result{.nodes = std::exchange(nodes_, {})};
  result.ports.items.resize(ends.size());
  result.heard.resize(ends.size());
  size_t kept = 0;
  for (size_t node = 0; node < result.nodes.size(); ++node) {
    // Whether a port stays is a toss-up, so each is written and then perhaps written over, without a branch.
    for (size_t i = offered.offsets[node]; i < offered.offsets[node + 1]; ++i) {
      result.ports.items[kept] = offered.items[i];
      result.heard[kept] = {home(ends[i]).rank, rows[i]};
      kept += rows[i] != outside ? 1 : 0;
    }
    result.ports.offsets.push_back(kept);
    place_[result.nodes[node]] = outside;
  }
  result.ports.items.resize(kept);
  result.heard.resize(kept);
  return result;
}

SampleCutter::Cut SampleCutter::cut_induced() {
  Lists<size_t> offered;
  for (const LocalId node : nodes_) offered.offsets.push_back(offered.offsets.back() + heard(node));
  offered.items.resize(offered.offsets.back());
  for (size_t i = 0; i < nodes_.size(); ++i) {
    for (size_t which = 0; which < offered[i].size(); ++which)
      offered.items[offered.offsets[i] + which] = heard_port(nodes_[i], which);
  }
  return cut(offered);
}

}  // namespace lockstep
