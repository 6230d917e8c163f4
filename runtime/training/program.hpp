#pragma once

#include <functional>

#include "runtime/learned/learner.hpp"
#include "runtime/learned/scope.hpp"
#include "runtime/training/model_output.hpp"
#include "runtime/values/memory_estimate.hpp"
#include "runtime/values/plan.hpp"

namespace lockstep {

/// A learned program's forward code.
using ForwardCode = std::function<ModelOutput(const Learner&, const Scope&)>;

/// A program compiled for inference, which keeps no history.
class Predictor {
 public:
  Predictor(Weights& weights, BufferPool& pool, const DataShape& shape, const TraceOptions& options,
            const ForwardCode& code);

  /// It holds until the next run, and while the scene lasts.
  struct Prediction {
    const Rows& rows;
    Tile values;
  };
  /// Collective. `key` keys the program's coins.
  Prediction run(Scene& scene, uint64_t key = 0);
  /// Collective: refuses a scene on which a run could not fit in memory, as `run` does.
  void require_fit(Scene& scene) { memory_.require_fit(trace_, scene); }
  /// Whether its memory can grow faster than the graph.
  bool uses_overlays() const { return memory_.covers_overlays(); }
  /// Lets other programs use the last prediction's memory.
  void release() { pool_.give_back(std::exchange(result_, {})); }

  /// Collective: what the last run, on `scene`, cost as written.
  Trace::Cost cost(Scene& scene) { return trace_.cost(scene); }

 private:
  BufferPool& pool_;
  Trace trace_;
  Operation* output_;
  Plan plan_;
  MemoryEstimate memory_{plan_.stages()};
  Array<float> result_;
};

/// A program compiled together with its backward pass, against the scene's input "targets". If it is
/// `weighted`, the input "loss weights" scales each row's loss.
class Differentiator {
 public:
  enum class Passes { both, forward };  // the forward one alone gives the loss and no gradient

  Differentiator(Weights& weights, BufferPool& pool, const DataShape& shape, const TraceOptions& options,
                 const ForwardCode& code, kernels::Loss loss, bool weighted = false,
                 Passes passes = Passes::both);

  /// Collective: the mean loss over all ranks' known targets. Afterwards every rank has its `gradient`.
  /// With `batches_measured`, batch norm's running statistics become the plain mean over so many earlier
  /// batches and this one, of exactly what normalised each.
  double run(Scene& scene, uint64_t key = 0, std::optional<int64_t> batches_measured = {});
  /// As a Predictor's, for a whole step. Returns the bytes that it takes on this rank.
  double require_fit(Scene& scene) { return memory_.require_fit(trace_, scene); }
  bool uses_overlays() const { return memory_.covers_overlays(); }
  bool has_batch_norm() const;
  /// Laid out like the weights.
  Array<float>& gradient() { return gradients_.front(); }
  /// How many targets the last loss was the mean over.
  double known_targets() const { return known_targets_; }

 private:
  Plan compile(const ForwardCode& code, kernels::Loss loss, bool weighted);
  /// Collective: `gradient()` becomes `scale` times the sum of all threads' and ranks' gradients.
  void reduce_gradients(const Communicator& comm, double scale);
  void reduce_exact_gradients(const Communicator& comm, double scale);

  BufferPool& pool_;
  Trace trace_;
  Passes passes_;
  Operation* targets_ = nullptr;
  Plan plan_;
  MemoryEstimate memory_{plan_.stages()};
  std::vector<Array<float>> gradients_;         // by thread
  std::vector<Array<double>> exact_gradients_;  // by thread; empty arrays without `exact_sums`
  double known_targets_ = 0;
};

}  // namespace lockstep
