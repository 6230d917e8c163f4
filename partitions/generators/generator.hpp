#pragma once

#include <string>
#include <vector>

#include "partitions/graph/graph.hpp"
#include "partitions/graph/graph_memory.hpp"
#include "partitions/support/random.hpp"
#include "partitions/support/registry.hpp"
#include "partitions/support/settings.hpp"
#include "partitions/support/threads.hpp"

namespace lockstep {

/// A graph being generated. What a generator makes must depend on `settings` and `key` alone.
struct Generation {
  Communicator comm;
  std::string spec;
  Settings settings;
  uint64_t key = 0;
  int64_t nodes = 0;
  double expected_edges = 0;
  EdgeList edges = {};
  bool only_declares = false;

  /// Collective: states the size, and refuses one that cannot fit. Returns the node count.
  int64_t declare(double node_count, double edge_count, Locality locality = Locality::none);

  /// Calls `make(item, edges)` for each item below `items`, on the rank and thread whose range holds it.
  template <class Make>
  void for_each_item(int64_t items, const Make& make) {
    const Ranges mine = Ranges::even(comm, items);
    const int threads = expected_edges + static_cast<double>(items) < 1e5 ? 1 : thread_count();
    std::vector<EdgeList> parts(threads);
    on_threads(threads, [&](int thread) {
      const auto start = [&](int i) {
        return mine.begin() + static_cast<int64_t>(mine.count() * i / threads);
      };
      EdgeList part;
      part.ends.reserve(
          static_cast<size_t>(2.1 * expected_edges / comm.size() / (thread == 0 ? 1 : threads)));
      for (int64_t item = start(thread), end = start(thread + 1); item < end; ++item) make(item, part);
      parts[thread] = std::move(part);
    });
    edges = EdgeList::join(std::move(parts));
  }
};

struct Generator {
  static constexpr const char* kind = "generator";
  std::string name;
  std::string summary;
  std::vector<std::string> parameters;
  void (*generate)(Generation&);
};

/// Collective: the graph of a spec such as "grid:rows=3,cols=4,weights=1..9". Directed, each edge points as
/// its generator made it.
Graph generate_graph(const Communicator& comm, const std::string& spec, uint64_t seed, bool directed = false);

/// Collective: the size that a spec declares, however large, without making the graph.
GraphSize declared_size(const Communicator& comm, const std::string& spec, bool directed = false);

}  // namespace lockstep
