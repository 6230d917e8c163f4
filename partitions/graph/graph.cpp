#include "partitions/graph/graph.hpp"

#include <bit>

#include "partitions/graph/graph_memory.hpp"
#include "partitions/support/drain.hpp"
#include "partitions/support/errors.hpp"
#include "partitions/support/random.hpp"
#include "partitions/support/threads.hpp"

namespace lockstep {
namespace {

/// Sends a copy of each edge to the other ranks that hold one of its ends, and returns those received.
EdgeList exchange_edges(const Communicator& comm, const Ranges& nodes, const EdgeList& edges) {
  EdgeList received{.directed = edges.directed};
  if (comm.size() == 1) return received;
  const int self = comm.rank();
  std::vector<size_t> starts(comm.size() + 1, 0);
  const auto for_each_copy = [&](auto emit) {
    for (size_t e = 0; e < edges.size(); ++e) {
      const int first = nodes.owner(edges.ends[2 * e]);
      const int second = nodes.owner(edges.ends[2 * e + 1]);
      emit(first, e);
      emit(second == first ? self : second, e);
    }
  };
  for_each_copy([&](int rank, size_t /*edge*/) { starts[rank + 1] += rank != self ? 1 : 0; });
  std::partial_sum(starts.begin(), starts.end(), starts.begin());

  const auto send = [&]<class T>(const Array<T>& values, size_t width) {
    Lists<T> outgoing{{}, Array<T>((starts.back() + 1) * width)};
    for (const size_t start : starts) outgoing.offsets.push_back(start * width);
    // Copies for this rank all land on one spare place, which costs less than a mispredicted branch.
    std::vector<size_t> next = starts;
    next[self] = starts.back();
    for_each_copy([&](int rank, size_t e) {
      T* const place = &outgoing.items[next[rank] * width];
      place[0] = values[e * width];
      place[width - 1] = values[e * width + width - 1];
      next[rank] += rank != self ? 1 : 0;
    });
    return all_to_all(comm, std::move(outgoing)).items;
  };
  received.ends = send(edges.ends, 2);
  if (edges.weighted) received.weights = send(edges.weights, 1);
  return received;
}

// Until a node's ports are sorted, each is a key: twice the neighbour, plus 1 for an outgoing arc.
constexpr GlobalId port_key(int64_t neighbour, bool outgoing) {
  return global_id(2 * neighbour + (outgoing ? 1 : 0));
}

/// Calls `visit(row, key, weight)` for the ends from `first` up to `last` that this rank holds, loops aside.
/// Each thread takes the rows of its own stripes, so none are shared.
template <class Visit>
void for_each_end(const Ranges& nodes, const EdgeList& edges, size_t first, size_t last, const Visit& visit) {
  constexpr int most_threads = 8;  // each reads all edges
  const auto threads = static_cast<size_t>(std::min(thread_count(), most_threads));
  const int stripe_bits = std::min<int>(10, std::bit_width(nodes.count() / 512));
  on_threads(static_cast<int>(threads), [&, first_id = nodes.begin(), count = nodes.count()](size_t thread) {
    // Ends are picked without branching first, so that the cache misses of `visit` overlap.
    constexpr size_t batch = 1024;
    std::array<size_t, batch> picked{};
    const int64_t* const ends = edges.ends.data();
    for (size_t begin = first; begin < last; begin += batch) {
      size_t found = 0;
      for (size_t i = begin; i < std::min(begin + batch, last); ++i) {
        const auto row = static_cast<size_t>(ends[i] - first_id);
        picked[found] = i;
        found += static_cast<size_t>(row < count) & static_cast<size_t>(ends[i] != ends[i ^ 1]) &
                 static_cast<size_t>((row >> stripe_bits) % 64 * threads / 64 == thread);
      }
      for (const size_t i : std::span(picked).first(found)) {
        visit(static_cast<size_t>(ends[i] - first_id), port_key(ends[i ^ 1], edges.directed && i % 2 == 0),
              edges.weights.empty() ? 0.0 : edges.weights[i / 2]);
      }
    }
  });
}

/// The edges are drained as the ports fill. Where near ids are neighbours, the ports too fill from front to
/// back, and the two together never take more than one of them.
Ports<GlobalId> scatter_ends(const Ranges& nodes, EdgeList own, EdgeList received) {
  Ports<GlobalId> ports;
  ports.offsets.assign(nodes.count() + 2, 0);
  size_t* const next = ports.offsets.data() + 1;
  for (const EdgeList* edges : {&own, &received}) {
    for_each_end(nodes, *edges, 0, edges->ends.size(),
                 [next](size_t row, GlobalId /*key*/, double /*weight*/) { ++next[row + 1]; });
  }
  std::partial_sum(ports.offsets.begin(), ports.offsets.end(), ports.offsets.begin());
  ports.neighbours.resize(ports.offsets.back());
  if (own.weighted) ports.weights.resize(ports.offsets.back());
  for (EdgeList* edges : {&own, &received}) {
    Drain ends(edges->ends);
    Drain weights(edges->weights);
    for (size_t first = 0; first < edges->ends.size(); first += Drain::step) {
      const size_t last = std::min(edges->ends.size(), first + Drain::step);
      for_each_end(nodes, *edges, first, last, [&](size_t row, GlobalId key, double weight) {
        const size_t port = next[row]++;
        ports.neighbours[port] = key;
        if (own.weighted) ports.weights[port] = weight;
      });
      ends.release_before(last);
      weights.release_before(last / 2);
    }
  }
  ports.offsets.pop_back();
  return ports;
}

/// Sorts by key. Long rows go by radix, a byte at a time, which is several times faster there.
template <class Item, class Key>
void sort_row(std::span<Item> row, Array<Item>& spare, const Key& key_of) {
  constexpr size_t long_row = 48;
  if (row.size() < long_row) {
    std::ranges::sort(row, {}, key_of);
    return;
  }
  uint64_t varying = 0;
  for (const Item& item : row) varying |= static_cast<uint64_t>(key_of(item) ^ key_of(row[0]));
  spare.resize(std::max(spare.size(), row.size()));
  std::span<Item> from = row;
  std::span<Item> to = std::span(spare).first(row.size());
  for (int shift = std::countr_zero(varying); shift < static_cast<int>(std::bit_width(varying)); shift += 8) {
    std::array<uint32_t, 257> next{};
    for (const Item& item : from) ++next[((key_of(item) >> shift) & 255) + 1];
    std::partial_sum(next.begin(), next.end(), next.begin());
    for (const Item& item : from) to[next[(key_of(item) >> shift) & 255]++] = item;
    std::swap(from, to);
  }
  if (from.data() != row.data()) std::ranges::copy(from, row.begin());
}

void sort_rows(Ports<GlobalId>& ports) {
  parallel_chunks(ports.offsets.size() - 1, 1024, [&](size_t begin, size_t end, int /*thread*/) {
    using Weighted = std::pair<GlobalId, double>;
    Array<GlobalId> spare_keys;
    Array<Weighted> pairs;
    Array<Weighted> spare_pairs;
    for (size_t row = begin; row < end; ++row) {
      const size_t first = ports.offsets[row];
      const std::span keys(ports.neighbours.data() + first, ports.degree(row));
      if (std::ranges::is_sorted(keys)) continue;
      if (ports.weights.empty()) {
        sort_row(keys, spare_keys, [](GlobalId key) { return int64_t{key}; });
        continue;
      }
      pairs.resize(keys.size());
      for (size_t i = 0; i < keys.size(); ++i) pairs[i] = {keys[i], ports.weights[first + i]};
      sort_row(std::span(pairs), spare_pairs, [](const Weighted& pair) { return int64_t{pair.first}; });
      for (size_t i = 0; i < keys.size(); ++i) std::tie(keys[i], ports.weights[first + i]) = pairs[i];
    }
  });
}

/// Merges equal keys and turns keys into neighbours and directions.
void merge_repeats(Ports<GlobalId>& ports, bool directed) {
  const bool weighted = !ports.weights.empty();
  if (directed) ports.directions.resize(ports.neighbours.size());
  size_t kept = 0;
  size_t port = 0;
  for (size_t row = 1; row < ports.offsets.size(); ++row) {
    for (GlobalId previous = no_node; port < ports.offsets[row]; ++port) {
      const GlobalId key = ports.neighbours[port];
      if (key == previous) {
        if (weighted) ports.weights[kept - 1] = std::min(ports.weights[kept - 1], ports.weights[port]);
        continue;
      }
      previous = key;
      if (weighted) ports.weights[kept] = ports.weights[port];
      if (directed) ports.directions[kept] = key % 2 == 1 ? Direction::out : Direction::in;
      ports.neighbours[kept++] = global_id(key >> 1);
    }
    ports.offsets[row] = kept;
  }
  ports.neighbours.resize(kept);
  if (weighted) ports.weights.resize(kept);
  if (directed) ports.directions.resize(kept);
}

}  // namespace

EdgeList EdgeList::join(std::vector<EdgeList>&& parts) {
  const auto joined = [&]<class T>(Array<T> EdgeList::* member) {
    size_t total = 0;
    for (const EdgeList& part : parts) total += (part.*member).size();
    Array<T> whole = parts.empty() ? Array<T>() : std::exchange(parts.front().*member, {});
    whole.reserve(total);
    for (EdgeList& part : parts)
      consume(std::move(part.*member),
              [&](std::span<const T> piece, size_t /*first*/) { append(whole, piece); });
    return whole;
  };
  return {.ends = joined(&EdgeList::ends), .weights = joined(&EdgeList::weights)};
}

uint64_t EdgeList::signed_hash(int64_t source, int64_t target, double weight) {
  if (source == target) return 0;
  const uint64_t hash =
      hash_of(std::min(source, target), std::max(source, target), std::bit_cast<uint64_t>(weight));
  return source < target ? hash : -hash;
}

bool EdgeList::fold_if_symmetric(const Communicator& comm) {
  uint64_t balance = 0;
  for (size_t e = 0; e < size(); ++e)
    balance += signed_hash(ends[2 * e], ends[2 * e + 1], weighted ? weights[e] : 0);
  if (comm.sum(balance) != 0) return false;
  size_t kept = 0;
  for (size_t e = 0; e < size(); ++e) {
    if (ends[2 * e] > ends[2 * e + 1]) continue;
    if (!weights.empty()) weights[kept] = weights[e];
    ends[2 * kept] = ends[2 * e];
    ends[2 * kept++ + 1] = ends[2 * e + 1];
  }
  ends.resize(2 * kept);
  if (!weights.empty()) weights.resize(kept);
  return true;
}

Array<GlobalId> Graph::ids() const {
  Array<GlobalId> all(nodes.count());
  for (size_t row = 0; row < all.size(); ++row) all[row] = id(row);
  return all;
}

void Graph::require_resolved_weights() const {
  if (!weight_error.empty()) throw InputError("{}", weight_error);
}

void Graph::count_facts() {
  size_t largest = 0;
  for (size_t row = 0; row < nodes.count(); ++row) largest = std::max(largest, ports.degree(row));
  facts.nodes = nodes.total();
  facts.links = static_cast<int64_t>(comm.sum(ports.neighbours.size()) / 2);
  facts.max_degree = static_cast<int64_t>(comm.max(largest));
}

uint64_t Graph::fingerprint() const {
  uint64_t sum = 0;
  for (size_t row = 0; row < nodes.count(); ++row) {
    const uint64_t node = hash_of(id(row));
    GlobalId previous = no_node;
    for (const GlobalId neighbour : ports.of(row)) {
      if (std::exchange(previous, neighbour) != neighbour) sum += mix(node + neighbour);
    }
  }
  return hash_of(comm.sum(sum), facts.nodes);
}

Graph build_graph(const Communicator& comm, EdgeList edges, NodeNames names) {
  const int64_t nodes = names.count();
  require_graph_fits(comm, {static_cast<double>(nodes), 0}, "the graph");
  Graph graph{.comm = comm,
              .facts = {.directed = edges.directed, .weighted = edges.weighted},
              .nodes = Ranges::even(comm, nodes),
              .names = std::move(names)};
  int64_t loops = 0;
  for (size_t e = 0; e < edges.size(); ++e) loops += edges.ends[2 * e] == edges.ends[2 * e + 1] ? 1 : 0;
  const auto given = static_cast<int64_t>(comm.sum(edges.size()));
  EdgeList received = exchange_edges(comm, graph.nodes, edges);
  graph.ports = scatter_ends(graph.nodes, std::move(edges), std::move(received));
  sort_rows(graph.ports);
  merge_repeats(graph.ports, graph.facts.directed);
  graph.count_facts();
  graph.dropped_loops = comm.sum(loops);
  graph.merged_duplicates = given - graph.dropped_loops - graph.facts.links;
  return graph;
}

}  // namespace lockstep
