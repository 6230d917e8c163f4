// Random regular graphs. A seeded shuffle pairs the nodes' stubs, so any rank can find any stub's partner.
// The few loops and repeats that result are removed by switches, which every rank replays.
#include "partitions/generators/generator.hpp"
#include "partitions/graph/id_index.hpp"

namespace lockstep {
namespace {

class StubPairing {
 public:
  StubPairing(uint64_t key, int64_t nodes, int64_t degree)
      : key_(key), stubs_(nodes * degree), degree_(degree), shuffle_(key, stubs_) {}

  int64_t partner(int64_t stub) const {
    const auto found = switched_.find(stub);
    return found != switched_.end() ? found->second
                                    : static_cast<int64_t>(shuffle_.inverse(shuffle_(stub) ^ 1));
  }

  /// Switches each faulty stub's edge with a random other one. Returns false if it finds none that works.
  bool repair(const Array<int64_t>& faulty) {
    constexpr int most_attempts = 10000;
    for (const int64_t stub : faulty) {
      Coins coins(key_, stub);
      for (int attempts = 0; is_faulty(stub); ++attempts) {
        if (attempts == most_attempts) return false;
        try_switch(stub, static_cast<int64_t>(coins.below(stubs_)));
      }
    }
    return true;
  }

  const IntegerMap<int64_t>& switched() const { return switched_; }

 private:
  int64_t multiplicity(int64_t node, int64_t other) const {
    int64_t count = 0;
    for (int64_t stub = node * degree_; stub < (node + 1) * degree_; ++stub) {
      count += partner(stub) / degree_ == other ? 1 : 0;
    }
    return count;
  }
  bool is_faulty(int64_t stub) const { return multiplicity(stub / degree_, partner(stub) / degree_) > 1; }

  void try_switch(int64_t a, int64_t c) {
    const int64_t b = partner(a);
    const int64_t d = partner(c);
    const auto node = [this](int64_t stub) { return stub / degree_; };
    const auto can_join = [&](int64_t x, int64_t y) {
      return node(x) != node(y) && multiplicity(node(x), node(y)) == 0;
    };
    const bool two_loops = node(a) == node(b) && node(c) == node(d);
    if (two_loops || !can_join(a, c) || !can_join(b, d)) return;
    for (const auto& [stub, other] : {std::pair{a, c}, {c, a}, {b, d}, {d, b}}) switched_[stub] = other;
  }

  uint64_t key_;
  int64_t stubs_;
  int64_t degree_;
  Permutation shuffle_;
  IntegerMap<int64_t> switched_;
};

/// Collective: the neighbours of this rank's nodes, `degree` each, or nothing if the repair got stuck.
std::optional<Array<int64_t>> draw_neighbours(const Communicator& comm, uint64_t key, const Ranges& mine,
                                              int64_t degree) {
  StubPairing pairing(key, mine.total(), degree);
  const int64_t first_stub = mine.begin() * degree;
  Array<int64_t> neighbours(mine.count() * degree);
  std::vector<Array<int64_t>> found(thread_count());
  parallel_chunks(mine.count(), 1024, [&](size_t begin, size_t end, int thread) {
    std::vector<std::pair<int64_t, int64_t>> row(degree);
    for (size_t node = begin; node < end; ++node) {
      for (int64_t i = 0; i < degree; ++i) {
        const int64_t place = static_cast<int64_t>(node) * degree + i;
        neighbours[place] = pairing.partner(first_stub + place) / degree;
        row[i] = {neighbours[place], first_stub + place};
      }
      std::ranges::sort(row);
      for (int64_t i = 1; i < degree; ++i) {
        if (row[i].first == row[i - 1].first)
          found[thread].insert(found[thread].end(), {row[i - 1].second, row[i].second});
      }
    }
  });
  Array<int64_t> faulty = comm.gather_everywhere(concatenate(std::move(found)));
  std::ranges::sort(faulty);
  if (!pairing.repair(faulty)) return std::nullopt;
  for (const auto& [stub, partner] : pairing.switched()) {
    if (mine.holds(stub / degree)) neighbours[stub - first_stub] = partner / degree;
  }
  return neighbours;
}

void regular(Generation& graph) {
  const int64_t n = graph.settings.integer("n", 1);
  const int64_t d = graph.settings.integer("d", 0, n - 1);
  if (n % 2 == 1 && d % 2 == 1) throw InputError("regular: n x d must be even, and {} x {} is not", n, d);
  graph.declare(static_cast<double>(n), static_cast<double>(n) * static_cast<double>(d) / 2);
  // Switches get stuck in a dense graph, so its complement is drawn.
  const int64_t drawn = std::min(d, n - 1 - d);
  const Ranges mine = Ranges::even(graph.comm, n);
  std::optional<Array<int64_t>> neighbours;
  for (uint64_t attempt = 0; !neighbours; ++attempt) {
    neighbours = draw_neighbours(graph.comm, hash_of(graph.key, attempt), mine, drawn);
  }
  graph.for_each_item(n, [&, rows = neighbours->data()](int64_t node, EdgeList& edges) {
    const std::span<int64_t> row(rows + (node - mine.begin()) * drawn, drawn);
    if (drawn == d) {
      for (const int64_t other : row) {
        if (node < other) edges.add(node, other);
      }
      return;
    }
    std::ranges::sort(row);
    for (int64_t other = node + 1; other < n; ++other) {
      if (!std::ranges::binary_search(row, other)) edges.add(node, other);
    }
  });
}

const Register<Generator> regular_generator(
    {"regular", "a random simple graph in which every node has degree d", {"n", "d"}, regular});

}  // namespace
}  // namespace lockstep
