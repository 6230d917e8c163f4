#pragma once

#include "runtime/rounds/run.hpp"

namespace lockstep {

/// What a node knows of itself and of the graph, as far as its program has declared it.
template <class Program>
class Identity {
  static constexpr Knowledge knows = Program::declaration.knows;

 public:
  GlobalId id() const
    requires(knows.id)
  {
    return share_.ids[place_];
  }
  int64_t node_count() const
    requires(knows.node_count)
  {
    return nodes_;
  }
  int64_t max_degree() const
    requires(knows.max_degree)
  {
    return share_.facts.max_degree;
  }
  bool is_source() const
    requires(knows.source)
  {
    return share_.ids[place_] == options_.source;
  }
  double input() const
    requires(knows.input)
  {
    return options_.inputs.empty() ? 0 : options_.inputs[place_];
  }

 protected:
  /// `nodes` comes apart from the share so that it can stay in a register.
  Identity(const Share& share, const RunOptions& options, int64_t nodes, LocalId place)
      : share_(share), options_(options), nodes_(nodes), place_(place) {}

 private:
  const Share& share_;
  const RunOptions& options_;
  int64_t nodes_;
  LocalId place_;
};

}  // namespace lockstep
