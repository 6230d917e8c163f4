#pragma once

#include "runtime/training/gradient_check.hpp"
#include "runtime/training/program.hpp"

namespace lockstep {

/// A partitioned graph with seeded features and targets that are the same on any layout. Each run of five
/// nodes counts as one graph.
struct Playground {
  explicit Playground(Share graph, size_t features = 3, bool sparse = false, uint64_t own_seed = 0);
  Playground(const Playground&) = delete;
  Playground& operator=(const Playground&) = delete;

  Share share;
  uint64_t seed;
  Scene scene{share};
  DataShape shape;
  BufferPool pool;
  Weights weights{5 + seed};

  // All collective.
  /// The rows of all ranks, in the order of their keys, which must count from 0.
  std::vector<float> predict(const ForwardCode& code, const TraceOptions& options = {.training = true});
  /// Of the mean squared error.
  std::vector<float> gradient(const ForwardCode& code, const TraceOptions& options = {.training = true});
  Ledger ledger(const ForwardCode& code, const TraceOptions& options = {});
  Differentiator differentiator(const ForwardCode& code, const TraceOptions& options,
                                kernels::Loss loss = kernels::Loss::squared_error);
};

/// Collective: perturbs the weights, and then compares each tensor's gradient with finite differences.
TensorError check_gradient(Playground& ground, Differentiator& differentiator);

/// How a learned program fares on a small graph that the ranks cut. The figures are relative.
struct Soundness {
  // Against one rank that runs each operation as written.
  double output_difference = 0;
  double gradient_difference = 0;
  bool same_ledger = false;
  double gradient_error = 0;          // against finite differences, unless it is an estimate
  bool gradient_is_estimate = false;  // it passes straight through a discrete choice
  // The tensors at which `gradient_difference` and `gradient_error` are largest.
  std::string gradient_difference_tensor = {};
  std::string gradient_error_tensor = {};

  bool passes() const {
    return output_difference < 2e-5 && gradient_difference < 1e-4 && same_ledger && gradient_error < 0.01;
  }
};

struct SoundnessCase {
  bool directed = false;
  size_t features = 3;
  bool sparse = false;
  std::string partitioner = "hash";
  uint64_t seed = 0;  // of the graph, its features and targets, and the weights
};

/// Collective.
Soundness check_soundness(const Communicator& comm, const ForwardCode& code, const SoundnessCase& asked = {});

}  // namespace lockstep
