#pragma once

#include <memory>

#include "models/structure/spectral_gap.hpp"
#include "partitions/support/option.hpp"
#include "partitions/support/random.hpp"
#include "partitions/support/registry.hpp"

namespace lockstep {

struct RewiringPlan {
  std::string method;
  int64_t steps = 10;  // for each graph of a collection
  uint64_t seed = 0;
  PartitionOptions partition = {"block"};

  int64_t power_steps = 5;                  // FoSR: before the first edge
  double temperature = 1;                   // SDRF's tau
  std::optional<double> remove_above = {};  // SDRF: the curvature above which it deletes

  /// The gap is measured before, after, and every so many steps unless that is 0. Unset, it is not measured.
  std::optional<int64_t> gap_every = {};
  std::optional<int64_t> max_rounds = {};  // of one solve

  SolverOptions solver() const { return {.seed = seed, .max_rounds = max_rounds}; }
};

/// The normalised gap as rewiring goes on. For a collection it is the mean over the graphs.
struct GapHistory {
  std::vector<int64_t> steps;
  std::vector<double> gaps;
  double largest_residual = 0;
  bool converged = true;
  Ledger ledger = {};
};

struct Rewired {
  Graph graph;                // with the input's nodes, names and graphs, and its weights, or 1 on new edges
  Array<uint8_t> added = {};  // for each port: whether the input lacks its edge
  EdgeList removed = {};      // the input's edges that are gone, each at the rank of its lower end
  int64_t steps = 0;          // the most that any graph took
  bool converged = true;      // whether all that the method solved for did
  Ledger ledger = {};
  GapHistory history = {};
  double gap_seconds = 0;  // that this rank's threads spent on `history`
};

/// Collective: rewires a graph, or each graph of a collection by itself.
Rewired rewire(const Graph& graph, const RewiringPlan& plan);

/// One method at work on one graph. Its functions are collective.
class Rewirer {
 public:
  enum class Outcome { changed, unchanged, finished };

  virtual ~Rewirer() = default;
  /// All ranks get the same `coins`. A method that is `finished` has changed nothing, and never will.
  virtual Outcome step(Coins& coins) = 0;
  /// Of this rank's range of the graph as it is now.
  virtual Ports<GlobalId> ports() const = 0;
  virtual Ledger ledger() const = 0;
  virtual bool converged() const { return true; }
};

/// What a method starts from. All of it outlives the rewirer.
struct RewiringJob {
  const Graph& graph;
  const Placement& placement;
  const RewiringPlan& plan;
  uint64_t key;
};

struct RewiringMethod {
  static constexpr const char* kind = "rewiring method";
  std::string name;
  std::string summary;
  std::unique_ptr<Rewirer> (*start)(const RewiringJob&);
  Options options = {};
};

template <class Method, auto... Choices>
std::unique_ptr<Rewirer> start_rewirer(const RewiringJob& job) {
  return std::make_unique<Method>(job, Choices...);
}

}  // namespace lockstep
