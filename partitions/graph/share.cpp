#include "partitions/graph/share.hpp"

#include <bit>
#include <functional>

#include "partitions/graph/id_index.hpp"
#include "partitions/graph/row_moves.hpp"
#include "partitions/support/drain.hpp"
#include "partitions/support/errors.hpp"
#include "partitions/support/threads.hpp"

namespace lockstep {
namespace {

constexpr uint32_t absent = std::numeric_limits<uint32_t>::max();

enum class Layout { in_place, in_order, hubs_first };
using OwnerLookup = std::function<Array<int>(const Array<int64_t>&)>;

/// Numbers the nodes that a rank owns or has a port to, in the order of their ids.
class Places {
 public:
  /// A lone rank's places are the ids themselves.
  Places(const Graph& graph, std::span<const GlobalId> owned, std::span<const GlobalId> neighbours) {
    if (graph.comm.size() > 1) index_.emplace(std::initializer_list{owned, neighbours});
    count_ = checked_cast<uint32_t>(index_ ? index_->size() : graph.nodes.count(),
                                    "the number of nodes on one rank");
  }

  size_t size() const { return count_; }
  size_t of(int64_t id) const { return index_ ? index_->place(id) : id; }
  int64_t id_at(size_t place) const { return index_ ? index_->ids()[place] : static_cast<int64_t>(place); }

  void write(std::span<const GlobalId> ids, LocalId* places) const {
    parallel_chunks(ids.size(), size_t{1} << 14, [&](size_t begin, size_t end, int /*thread*/) {
      const auto write_as = [&](const auto& place_of) {
        for (size_t i = begin; i < end; ++i) places[i] = local_id(place_of(ids[i]));
      };
      index_ ? write_as([&index = *index_](GlobalId id) { return index.place(id); })
             : write_as([](GlobalId id) { return static_cast<size_t>(id); });
    });
  }

 private:
  std::optional<IdIndex> index_;
  uint32_t count_;
};

/// Turns rows that name neighbours by their places into a share.
class ShareBuilder {
 public:
  ShareBuilder(const Graph& graph, Array<GlobalId> ids, Places places, Ports<LocalId> rows)
      : ids_(std::move(ids)),
        places_(std::move(places)),
        rows_(std::move(rows)),
        local_(places_->size(), absent),
        share_{.comm = graph.comm, .facts = graph.facts, .owned = ids_.size()} {}

  Share build(const OwnerLookup& owners_of, Layout layout) && {
    for (const GlobalId id : ids_) local_[places_->of(id)] = 0;
    Lists<uint32_t> exports = find_exports(owners_of);
    order_nodes(exports.items, layout);
    plan_halo(std::move(exports));
    places_.reset();
    std::ranges::is_sorted(node_of_) ? keep_ports() : reorder_ports();
    return std::move(share_);
  }

 private:
  /// For each rank, the rows that have a neighbour there.
  Lists<uint32_t> find_exports(const OwnerLookup& owners_of) const {
    Array<int64_t> ghosts;
    for (size_t place = 0; place < local_.size(); ++place) {
      if (local_[place] == absent) ghosts.push_back(places_->id_at(place));
    }
    const Array<int> ghost_owners = owners_of(ghosts);
    Array<int> owner(ghosts.empty() ? 0 : local_.size(), share_.comm.rank());
    for (size_t i = 0; i < ghosts.size(); ++i) owner[places_->of(ghosts[i])] = ghost_owners[i];

    std::vector<Array<uint32_t>> exports(share_.comm.size());
    std::vector<uint32_t> last_row(share_.comm.size(), absent);
    for (uint32_t row = 0; row < ids_.size() && !ghosts.empty(); ++row) {
      last_row[share_.comm.rank()] = row;
      for (const LocalId place : rows_.of(row)) {
        const int rank = owner[place];
        if (std::exchange(last_row[rank], row) != row) exports[rank].push_back(row);
      }
    }
    Lists<uint32_t> lists;
    for (const auto& rows : exports) lists.push_back(rows);
    return lists;
  }

  /// Hubs go side by side, since most reads are of them; other nodes keep the locality of their ids.
  void order_nodes(const Array<uint32_t>& boundary_rows, Layout layout) {
    constexpr uint8_t tiers = 12;
    const auto typical =
        static_cast<size_t>(2 * share_.facts.links / std::max<int64_t>(1, share_.facts.nodes));
    Array<uint8_t> group_of(ids_.size(), layout == Layout::in_place ? tiers : 0);
    for (const uint32_t row : boundary_rows) group_of[row] = tiers;
    std::array<uint32_t, 2 * tiers + 1> next{};
    for (size_t row = 0; row < ids_.size(); ++row) {
      const size_t degree = layout == Layout::hubs_first ? rows_.degree(row) : 0;
      size_t tier = std::min<size_t>(degree, 1);
      if (degree >= 2 * typical + 2)
        tier = std::min<size_t>(tiers - 1, 1 + std::bit_width(degree / (2 * typical + 2)));
      ++next[1 + (group_of[row] += tiers - 1 - tier)];
    }
    std::partial_sum(next.begin(), next.end(), next.begin());
    share_.interior = next[tiers];
    share_.ids.resize(places_->size());
    node_of_.resize(ids_.size());
    consume(std::move(ids_), [&](std::span<const GlobalId> ids, size_t row) {
      for (const GlobalId id : ids) {
        node_of_[row] = next[group_of[row]]++;
        set_node(node_of_[row++], id);
      }
    });
  }

  void set_node(size_t node, GlobalId id) {
    local_[places_->of(id)] = static_cast<uint32_t>(node);
    share_.ids[node] = id;
  }

  /// Ghosts take their owner's order, so that an export is often one contiguous piece.
  void plan_halo(Lists<uint32_t> exports) {
    for (uint32_t& row : exports.items) row = node_of_[row];
    for (size_t rank = 0; rank < exports.size(); ++rank) {
      std::stable_sort(exports.items.data() + exports.offsets[rank],
                       exports.items.data() + exports.offsets[rank + 1]);
    }
    Lists<GlobalId> exported_ids{exports.offsets, {}};
    for (const uint32_t node : exports.items) exported_ids.items.push_back(share_.ids[node]);
    const Lists<GlobalId> ghosts = all_to_all(share_.comm, std::move(exported_ids));
    for (size_t i = 0; i < ghosts.items.size(); ++i) set_node(share_.owned + i, ghosts.items[i]);
    for (int rank = 0; rank < share_.comm.size(); ++rank) {
      share_.halo.add_peer(rank, exports[rank], ghosts[rank].size());
    }
  }

  void keep_ports() {
    share_.ports = std::move(rows_);
    if (share_.halo.ghosts == 0) return;
    parallel_for(share_.ports.neighbours.size(),
                 [neighbours = share_.ports.neighbours.data(), local = local_.data()](size_t port) {
                   neighbours[port] = local_id(local[neighbours[port]]);
                 });
  }

  void reorder_ports() {
    Array<size_t>& offsets = share_.ports.offsets;
    offsets.resize(share_.owned + 1);
    parallel_for(share_.owned, [&](size_t row) { offsets[node_of_[row] + size_t{1}] = rows_.degree(row); });
    std::partial_sum(offsets.begin(), offsets.end(), offsets.begin());
    share_.ports.neighbours = reordered(std::move(rows_.neighbours), [local = local_.data()](LocalId place) {
      return local_id(local[place]);
    });
    share_.ports.weights = reordered(std::move(rows_.weights), std::identity());
    share_.ports.directions = reordered(std::move(rows_.directions), std::identity());
  }

  template <class T, class Change>
  Array<T> reordered(Array<T> values, const Change& change) const {
    Array<T> result(values.size());
    Drain drain(values);
    for (size_t first = 0, last = 0; rows_.offsets[first] < values.size(); first = last) {
      const size_t end = std::min(values.size(), rows_.offsets[first] + Drain::step);
      last = std::ranges::lower_bound(rows_.offsets, end) - rows_.offsets.begin();
      parallel_for(last - first, [&](size_t i) {
        std::transform(values.data() + rows_.offsets[first + i], values.data() + rows_.offsets[first + i + 1],
                       result.data() + share_.ports.offsets[node_of_[first + i]], change);
      });
      drain.release_before(rows_.offsets[last]);
    }
    return result;
  }

  Array<GlobalId> ids_;  // by row
  std::optional<Places> places_;
  Ports<LocalId> rows_;
  Array<uint32_t> local_;    // by place
  Array<uint32_t> node_of_;  // by row
  Share share_;
};

/// Collective. Without `ids`, the rows are the graph's range.
Share share_of_rows(const Graph& graph, std::optional<Array<GlobalId>> ids, Ports<GlobalId> ports,
                    const OwnerLookup& owners_of, Layout layout) {
  // A lone rank makes its ids only once the ports have shrunk, which is when there is room.
  if (!ids && graph.comm.size() > 1) ids = graph.ids();
  Places places(graph, ids ? *ids : std::span<const GlobalId>(), ports.neighbours);
  Ports<LocalId> rows{std::move(ports.offsets), Array<LocalId>(ports.neighbours.size()),
                      std::move(ports.weights), std::move(ports.directions)};
  consume(std::move(ports.neighbours), [&](std::span<const GlobalId> piece, size_t first) {
    places.write(piece, rows.neighbours.data() + first);
  });
  return ShareBuilder(graph, ids ? std::move(*ids) : graph.ids(), std::move(places), std::move(rows))
      .build(owners_of, layout);
}

OwnerLookup owners_by_range(const Graph& graph) {
  return [&nodes = graph.nodes](const Array<int64_t>& ghosts) {
    Array<int> owners;
    for (const int64_t ghost : ghosts) owners.push_back(nodes.owner(ghost));
    return owners;
  };
}

/// Small graphs stay in one piece.
Layout layout_for(const Graph& graph) {
  return graph.graph_count > 1 ? Layout::in_order : Layout::hubs_first;
}

}  // namespace

Share distribute(Graph& graph, std::span<const int> ranks) {
  const auto moves = [self = graph.comm.rank()](int rank) { return rank != self; };
  if (!graph.comm.any(std::ranges::any_of(ranks, moves))) return distribute_in_place(graph);
  NodeRows rows = move_rows(graph, ranks);
  const auto owners_of = [&](const Array<int64_t>& ghosts) {
    return Table<int>{graph.nodes, 1, Array<int>(ranks.begin(), ranks.end())}.fetch(graph.comm, ghosts);
  };
  return share_of_rows(graph, std::move(rows.ids), std::move(rows.ports), owners_of, layout_for(graph));
}

Share distribute_in_place(Graph& graph) {
  return share_of_rows(graph, {}, std::exchange(graph.ports, {}), owners_by_range(graph), layout_for(graph));
}

Share share_in_place(const Graph& graph) {
  Array<GlobalId> ids = graph.ids();
  Places places(graph, ids, graph.ports.neighbours);
  Ports<LocalId> rows{graph.ports.offsets, Array<LocalId>(graph.ports.neighbours.size())};
  places.write(graph.ports.neighbours, rows.neighbours.data());
  return ShareBuilder(graph, std::move(ids), std::move(places), std::move(rows))
      .build(owners_by_range(graph), Layout::in_place);
}

Share lend_share(Graph& graph) {
  return share_of_rows(graph, {}, {std::move(graph.ports.offsets), std::move(graph.ports.neighbours)},
                       owners_by_range(graph), Layout::in_place);
}

void take_back(Graph& graph, Share lent) {
  graph.ports.offsets = std::move(lent.ports.offsets);
  graph.ports.neighbours.resize(lent.ports.neighbours.size());
  consume(std::move(lent.ports.neighbours), [&](std::span<const LocalId> piece, size_t first) {
    parallel_for(piece.size(), [&](size_t i) { graph.ports.neighbours[first + i] = lent.ids[piece[i]]; });
  });
}

}  // namespace lockstep
