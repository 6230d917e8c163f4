#pragma once
// Isomorphism tests with exact colours. They say what a family of node programs can tell apart; they are not
// node programs themselves, and read whole graphs.

#include <cmath>
#include <functional>

#include "models/isomorphism/refinement.hpp"
#include "partitions/mpi/communicator.hpp"
#include "partitions/support/registry.hpp"
#include "partitions/support/settings.hpp"
#include "partitions/support/threads.hpp"

namespace lockstep {

/// Those who work on one graph together, each with a copy of it. By default that is one thread.
struct Team {
  Communicator comm = {};
  int threads = 1;

  /// Collective: deals out the items below `count`. Each thread calls `start(thread)` once, and then its
  /// result with each of its items.
  template <class Start>
  void share_out(uint64_t count, const Start& start) const {
    const uint64_t members = static_cast<uint64_t>(comm.size()) * threads;
    comm.together([&] {
      on_threads(threads, [&](int thread) {
        auto work = start(thread);
        for (uint64_t item = comm.rank() * threads + thread; item < count; item += members) work(item);
      });
    });
  }

  /// Collective: the same, where `work(item, sums)` adds to `width` sums. Returns the totals.
  template <class Start>
  Colours add_up(uint64_t count, size_t width, const Start& start) const {
    std::vector<Colours> sums(threads, Colours(width, 0));
    share_out(count, [&](int thread) {
      return [work = start(), &own = sums[thread]](uint64_t item) mutable { work(item, own); };
    });
    for (int thread = 1; thread < threads; ++thread)
      std::ranges::transform(sums[0], sums[thread], sums[0].begin(), std::plus<>());
    comm.reduce(Reduction::sum, sums[0]);
    return std::move(sums[0]);
  }
};

/// An estimate for one graph.
struct Effort {
  double steps = 0;
  double bytes = 0;
};

/// A test whose parameters are chosen.
struct Colouring {
  std::function<Effort(const ColouredGraph&)> effort;
  /// Collective over the team. Graphs are told apart if these multisets differ.
  std::function<Colours(const ColouredGraph&, const Team&)> colours;
  bool colours_nodes = true;  // one colour per node, comparable between graphs
  bool uses_team = true;
};

struct GraphTest {
  static constexpr const char* kind = "test";
  std::string name;
  std::string summary;
  std::vector<std::string> parameters;
  Colouring (*prepare)(const Settings& parameters, Depth depth);
  Settings defaults = {};
};

/// The test of a spec such as "drop:k=2".
inline Colouring prepare_test(const std::string& spec, Depth depth = {}) {
  const GraphTest& test = Registry<GraphTest>::get(Settings::spec_name(spec));
  return test.prepare(Settings::of_spec(spec, test.parameters).fill_from(test.defaults), depth);
}

/// Of refining or canonising, `runs` times in turn, a graph with so many nodes and arcs.
inline Effort refinement_effort(double volume, Depth depth, double runs = 1) {
  constexpr double bytes_each = 64;
  const double passes = depth ? 1 + static_cast<double>(*depth) : 4 * std::log2(2 + volume);
  return {runs * (volume * passes), bytes_each * volume};
}

}  // namespace lockstep
