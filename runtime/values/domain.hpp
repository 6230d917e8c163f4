#pragma once

#include <functional>
#include <string>

#include "runtime/routes/scene.hpp"

namespace lockstep {

class Operation;
struct Channel;

/// Collective: about how many rows or links this rank will have. It must be far cheaper than making them.
using Estimate = std::function<double(Scene&)>;

/// Which rows a value has. A trace names domains; each pass finds their rows in its scene.
struct Domain {
  enum class Kind {
    shared,   // one row, the same on every rank
    rows,     // nodes, virtual nodes, agents, graphs or pairs
    links,    // of a route
    ghosts,   // of a route's source
    exports,  // a route's source rows, once for each rank that copies them
  };

  Kind kind = Kind::shared;
  std::string name = {};
  std::function<const Rows&(Scene&)> find = {};  // for `rows`
  Channel* channel = nullptr;                    // for the kinds that belong to a route
  Operation* decided_by = nullptr;               // for rows that exist only once a value is known
  Estimate estimate = {};                        // of its size; none if that is too small to matter
  Operation* multiplicity = nullptr;             // if a row stands for several equal ones: how many
  const Rows* rows = nullptr;                    // in the current pass

  /// The domain through whose blocks this one is computed: links go with their targets.
  Domain* root();
  /// Collective the first time in a scene.
  void bind(Scene& scene);
  size_t size() const;
  /// The first of this domain's rows that belongs to row `row` of its root.
  size_t first_of(size_t row) const;
};

/// A route as a trace names it.
struct Channel {
  enum class Cost { local, round, collective };

  std::string name;
  Domain* source;
  Domain* target;
  Cost cost;
  std::function<const Route&(Scene&)> find;
  bool symmetric = false;  // its own reverse
  bool has_one_link_per_target = false;
  /// A route that is written as several rounds along real edges is run in one go. `relays` is collective,
  /// and gives the traffic of each round.
  int rounds = 1;
  std::function<std::vector<Route::Traffic>(Scene&)> relays = {};
  /// If given: a source's value summed over each target's links, found without making them.
  std::function<Operation*(Operation*)> summed = {};
  Domain links = {};
  Domain ghosts = {};
  Domain exports = {};
  const Route* route = nullptr;  // in the current pass

  /// Collective the first time in a scene.
  const Route& bind(Scene& scene) {
    source->bind(scene);
    target->bind(scene);
    if (route == nullptr) route = &find(scene);
    return *route;
  }
};

inline Domain* Domain::root() { return kind == Kind::links ? channel->target : this; }

inline void Domain::bind(Scene& scene) {
  if (channel != nullptr) channel->bind(scene);
  if (kind == Kind::rows && rows == nullptr) rows = &find(scene);
}

inline size_t Domain::size() const {
  switch (kind) {
    case Kind::rows:
      return rows->size();
    case Kind::links:
      return channel->route->links();
    case Kind::ghosts:
      return channel->route->halo.ghosts;
    case Kind::exports:
      return channel->route->halo.exported.size();
    default:
      return 1;
  }
}

inline size_t Domain::first_of(size_t row) const {
  return kind == Kind::links ? channel->route->sources.offsets[row] : row;
}

}  // namespace lockstep
