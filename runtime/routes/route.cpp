#include "runtime/routes/route.hpp"

#include "partitions/mpi/shuffle.hpp"
#include "partitions/support/errors.hpp"

namespace lockstep {

size_t Route::interior() const {
  if (!interior_) {
    const auto first_ghost =
        halo.ghosts == 0
            ? sources.items.end()
            : std::ranges::find_if(sources.items, [&](uint32_t row) { return row >= source_rows; });
    interior_ = std::ranges::upper_bound(sources.offsets, first_ghost - sources.items.begin()) -
                sources.offsets.begin() - 1;
  }
  return *interior_;
}

const Route::Reverse& Route::reverse() const {
  if (reverse_) return *reverse_;
  checked_cast<uint32_t>(links(), "the number of links on one rank");
  Array<uint32_t> target_of(links());
  for (uint32_t target = 0; target < targets(); ++target) {
    std::fill(target_of.data() + sources.offsets[target], target_of.data() + sources.offsets[target + 1],
              target);
  }
  Lists<uint32_t> by_source = collecting(sources.items, source_rows + halo.ghosts).sources;
  Reverse reverse{.links = by_source.items};
  for (uint32_t& item : by_source.items) item = target_of[item];
  reverse.targets = std::move(by_source);
  reverse.returns = collecting(halo.exported, halo.exported.empty() ? 0 : source_rows).sources;
  return reverse_.emplace(std::move(reverse));
}

Route collecting(std::span<const uint32_t> targets, size_t rows) {
  const auto each_source = [&](auto emit) {
    for (uint32_t source = 0; source < targets.size(); ++source) emit(targets[source], source);
  };
  return {group_items<uint32_t>(rows, each_source), targets.size()};
}

Array<RemoteRow> homes_of(const Communicator& comm, size_t rows, const HaloPlan& halo) {
  Array<RemoteRow> homes(rows + halo.ghosts);
  for (uint32_t row = 0; row < rows; ++row) homes[row] = {comm.rank(), row};
  halo.refresh(homes);
  return homes;
}

Route route_from(const Communicator& comm, const Lists<RemoteRow>& sources, size_t source_rows) {
  Array<RemoteRow> ghosts;
  std::ranges::copy_if(sources.items, std::back_inserter(ghosts),
                       [&](RemoteRow source) { return source.rank != comm.rank(); });
  std::ranges::sort(ghosts);
  ghosts.erase(std::unique(ghosts.begin(), ghosts.end()), ghosts.end());
  const Lists<uint32_t> wanted = group_items<uint32_t>(comm.size(), [&](auto emit) {
    for (const RemoteRow ghost : ghosts) emit(ghost.rank, ghost.row);
  });
  const Lists<uint32_t> exports = all_to_all(comm, wanted);

  Route route({sources.offsets, {}}, source_rows);
  for (int rank = 0; rank < comm.size(); ++rank)
    route.halo.add_peer(rank, exports[rank], wanted[rank].size());
  route.sources.items.reserve(sources.items.size());
  for (const RemoteRow source : sources.items) {
    const bool own = source.rank == comm.rank();
    route.sources.items.push_back(
        own ? source.row
            : static_cast<uint32_t>(source_rows +
                                    (std::ranges::lower_bound(ghosts, source) - ghosts.begin())));
  }
  return route;
}

Route opposite(const Communicator& comm, const Route& route) {
  Array<RemoteRow> targets;
  for (uint32_t target = 0; target < route.targets(); ++target)
    targets.resize(route.sources.offsets[target + 1], {comm.rank(), target});
  return route_from(comm, one_each(at_sources(route, targets)), route.targets());
}

std::pair<Rows, Route> route_to(const Communicator& comm, const Rows& sources,
                                std::span<const Address> addresses) {
  struct Arrival {
    uint64_t target_key;
    uint64_t source_key;
    RemoteRow source;
    auto operator<=>(const Arrival&) const = default;
  };
  Shuffle shuffle(comm, addresses.size(), [&](size_t row) { return addresses[row].rank; });
  Array<Arrival> arrivals = shuffle.send([&](size_t row) {
    return Arrival{addresses[row].key, sources.keys[row], {comm.rank(), static_cast<uint32_t>(row)}};
  });
  if (!std::ranges::is_sorted(arrivals)) std::ranges::sort(arrivals);
  Rows targets;
  Lists<RemoteRow> links;
  for (size_t i = 0; i < arrivals.size(); ++i) {
    links.items.push_back(arrivals[i].source);
    if (i + 1 < arrivals.size() && arrivals[i + 1].target_key == arrivals[i].target_key) continue;
    targets.keys.push_back(arrivals[i].target_key);
    links.close_list();
  }
  return {std::move(targets), route_from(comm, links, sources.size())};
}

Route with_targets(Route route, std::span<const uint64_t> reached, std::span<const uint64_t> all) {
  const Array<size_t> offsets = std::exchange(route.sources.offsets, {0});
  size_t passed = 0;
  for (const uint64_t key : all) {
    if (passed < reached.size() && reached[passed] == key) ++passed;
    route.sources.offsets.push_back(offsets[passed]);
  }
  return route;
}

}  // namespace lockstep
