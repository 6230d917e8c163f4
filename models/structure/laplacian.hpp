#pragma once

#include <optional>

#include "models/structure/exact_sums.hpp"
#include "models/structure/placement.hpp"
#include "partitions/support/settings.hpp"
#include "runtime/ledger.hpp"

namespace lockstep {

/// D - A, or I - D^(-1/2) A D^(-1/2) with a row of zeros for an isolated node. Weights are ignored.
enum class LaplacianKind { combinatorial, normalised };

/// A node's weight in inner products and in the size of a set: 1, or its degree if normalised.
inline double mass_of(size_t degree, LaplacianKind kind) {
  return kind == LaplacianKind::normalised ? static_cast<double>(std::max<size_t>(degree, 1)) : 1;
}

/// A partitioned graph with its components, each of which gives the Laplacian one eigenvalue 0.
struct SpectralGraph {
  Share share;
  int64_t components = 0;
  Array<int64_t> component_of = {};  // of each owned node, counting from 0 in the order of least ids

  /// Collective.
  static SpectralGraph of(const Graph& graph, const Placement& placement);
};

struct SolverOptions {
  LaplacianKind kind = LaplacianKind::normalised;
  uint64_t seed = 0;
  std::optional<int64_t> max_rounds = {};

  /// With the setting "max-rounds".
  static SolverOptions of(const Settings& settings, uint64_t seed);
  /// By default a solver gets about the same amount of work on any graph.
  int64_t rounds_for(const GraphFacts& graph) const;
};

/// Several numbers at each node: a row for each owned node, and then for each ghost.
struct NodeVectors {
  size_t width = 0;
  Array<double> values = {};

  auto* row(this auto& self, size_t node) { return self.values.data() + node * self.width; }
};

/// The operator f -> (D - A) f / mass, which is symmetric when inner products are weighted by mass. It has
/// the eigenvalues of its kind, and sqrt(mass) f is the eigenvector. In this form a node sends its value as
/// it is, and the kernel is the constants. Each product is a round and each sum a collective, and both give
/// the same bits on any partition.
class Laplacian {
 public:
  Laplacian(const Share& partitioned, LaplacianKind kind);

  const Share& share;
  Ledger ledger;

  std::span<const double> degrees() const { return degrees_; }
  std::span<const double> masses() const { return masses_; }
  double total_mass() const { return total_mass_; }
  /// No eigenvalue is greater.
  double upper_bound() const;
  /// The residual at which an eigenvalue counts as found.
  double tolerance(double eigenvalue) const;

  NodeVectors zeros(size_t width) const { return {width, Array<double>(share.with_ghosts() * width, 0)}; }
  /// Uniform in (-1, 1) in the coordinates of the symmetric matrix.
  NodeVectors random(size_t width, uint64_t key) const;

  struct Factors {
    double product = 1;
    double input = 0;
    double output = 0;
  };
  /// Collective: output = factors.product * L input + factors.input * input + factors.output * output.
  void apply(NodeVectors& input, NodeVectors& output, const Factors& factors);

  /// Collective: see `exact_sums`. The items are the owned nodes.
  template <size_t N, class Terms>
  std::array<double, N> sums(const std::array<double, N>& bounds, const Terms& terms_of) {
    ++ledger.collectives;
    return exact_sums(share.comm, share.owned, share.facts.nodes, bounds, terms_of);
  }
  /// Collective: takes from one vector its mean, and brings it to length 1. `bound` is at least its length.
  /// Returns the length that it had between the two.
  double centre_and_normalise(NodeVectors& vector, double bound);

  /// Collective: creates a link between any two nodes, which from now on carries messages like the others.
  void link(GlobalId first, GlobalId second);
  /// The ends of the created links, pair after pair.
  std::span<const GlobalId> created_ends() const { return created_ends_; }

 private:
  void cross_created_links(const NodeVectors& input, NodeVectors& output, double factor) const;

  LaplacianKind kind_;
  Array<double> degrees_;
  Array<double> masses_;
  double total_mass_ = 0;
  double max_degree_;
  Array<double> staging_;
  std::vector<GlobalId> created_ends_;
  std::vector<std::pair<size_t, size_t>> own_ends_;  // a place in `created_ends_`, and the owned node there
};

}  // namespace lockstep
